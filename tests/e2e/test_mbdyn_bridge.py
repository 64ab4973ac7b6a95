"""`percuss mbdyn` against a small host that speaks MBDyn's socket protocol."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from support import BIN, EXAMPLES, Case, main, read_columns, read_summary

DROP = EXAMPLES / "mbdyn/drop/drop.yaml"
MOCK = Path(__file__).with_name("mock_mbdyn.py")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


class Bridge(Case):
    def setUp(self):
        super().setUp()
        program = self.write("mbdyn", f'#!/bin/sh\nexec "{sys.executable}" -S "{MOCK}" "$@"\n')
        program.chmod(0o755)
        self.temporary = self.scratch / "tmp"
        self.temporary.mkdir()
        self.env = {**os.environ, "MBDYN": str(program), "TMPDIR": str(self.temporary)}
        self.output = self.scratch / "out put"

    def words(self, deck, model=DROP):
        return ["mbdyn", model, self.write("deck.json", json.dumps(deck)), "-o", self.output,
                "--overwrite", "--set", "time.end=1", "--set", "output.report=false"]

    def mock_is_gone(self):
        return not is_running(int((self.output / "mbdyn.pid").read_text()))

    def couple(self, *arguments, status=0, model=DROP, **deck):
        done = self.percuss(*self.words(deck, model), *arguments, status=status, env=self.env)
        self.assertTrue(self.mock_is_gone())
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual(read_summary(self.output)["status"], "failed" if status else "ok")
        return done.stdout + done.stderr

    def test_a_drop_rebounds_and_a_server_gives_the_same(self):
        self.couple()
        nodes = read_columns(self.output / "nodes.csv")
        self.assertEqual(len(nodes["t"]), 1001)
        self.assertAlmostEqual(max(nodes["underside.z"][500:]), 0.64, delta=5e-3)
        self.assertEqual(read_summary(self.output)["warnings"], [])
        self.assert_a_server_gives_the_same()

    def test_a_ball_gets_a_frame_and_rolls(self):
        ball = {"model": EXAMPLES / "mbdyn/ball/ball.yaml", "nodes": {"1": [0, 0, 0.1]}}
        self.couple(**ball, sideways=0.28 * 9.81, gravity=0.96 * 9.81)
        speed = read_columns(self.output / "nodes.csv")["ball.vx"]
        self.assertAlmostEqual((speed[1000] - speed[500]) / 0.5, 5 / 7 * 9.81 * 0.28, delta=1e-5)
        self.couple(**ball, velocity=[2, 0, 0])
        self.assertAlmostEqual(read_columns(self.output / "nodes.csv")["ball.vx"][-1], 10 / 7,
                               delta=1e-6)
        self.assert_a_server_gives_the_same(**ball, velocity=[2, 0, 0])

    def assert_a_server_gives_the_same(self, **options):
        own = (self.output / "nodes.csv").read_text()
        endpoint = f"ipc://{self.scratch}/server"
        with subprocess.Popen([BIN / "percussd", "--bind", endpoint], cwd=self.scratch,
                              stderr=subprocess.DEVNULL) as server:
            try:
                self.couple("--connect", endpoint, **options)
            finally:
                server.terminate()
        self.assertEqual((self.output / "nodes.csv").read_text(), own)

    def test_a_carrier_gets_the_reaction_and_host_nodes_are_recorded(self):
        model = self.write("carried.yaml", """percuss: 1
nodes:
  - {name: carrier, side: host, mbdyn: {node: 2}}
  - {name: ball, mbdyn: {node: 1}}
frames: [{name: tray, mbdyn: {node: 2, offset: [0, 0, 0.1]}}]
planes:
  - {frame: tray, point: [0, 0, 0], normal: [0, 0, 1]}
  - {point: [0, 0, 0], normal: [1, 0, 0]}
loads: [{node: ball, force: [0, 0, -2]}]
""")
        self.couple(model=model, gravity=0, velocity=[1, 0, 0],
                    nodes={"1": [0.5, 0, 0.2], "2": [0.5, 0, 0]})
        nodes = read_columns(self.output / "nodes.csv")
        self.assertAlmostEqual(nodes["ball.x"][0], 0.5, places=12)
        self.assertAlmostEqual(nodes["ball.x"][-1], 1.5, places=9)
        self.assertAlmostEqual(nodes["carrier.vz"][-1], -1, delta=1e-3)
        self.assertAlmostEqual(nodes["ball.z"][-1] - nodes["carrier.z"][-1], 0.1, places=5)

    def test_different_ends_are_reported(self):
        self.assertIn("before the model's time.end", self.couple(steps=50))
        self.assertEqual(read_summary(self.output)["steps"], 50)
        self.assertIn("before the deck's final time", self.couple("--set", "time.end=0.05"))
        self.assertEqual(read_summary(self.output)["steps"], 50)

    def test_each_failure_has_its_message(self):
        cases = [
            (2, "semicolon expected at line 12", {"fault": "syntax"}),
            (2, "${PERCUSS_ELEMENTS}", {"fault": "uncoupled"}),
            (2, "time step is 0.002 s", {"step": 2e-3}),
            (2, "step or method differs", {"step": 2e-3, "lists_steps": False}),
            (2, "method or step differs", {"rho": 0.3}),
            (1, "killed by signal 9", {"fault": "die", "at": 20}),
            (1, "200 is a safe number", {"fault": "fail", "at": 7}),
            (1, "unexpected code 99", {"fault": "garbage", "at": 3}),
            (1, "not finite", {"fault": "diverge", "at": 3}),
        ]
        for status, words, deck in cases:
            with self.subTest(words):
                self.assertEqual(self.couple(status=status, **deck).count(words), 1)

    def test_silence_has_a_deadline(self):
        self.assertIn("silent for 3", self.couple("--timeout", 3, status=1, fault="hang", at=5))
        self.assertEqual(read_summary(self.output)["steps"], 4)

    def test_a_step_that_does_not_converge_ends_the_run(self):
        said = self.couple("--set", "host.max_iterations=3", status=1)
        self.assertIn("no convergence in 3 exchanges", said)

    def test_a_signal_leaves_no_process(self):
        console = self.output / "mbdyn.txt"
        for number in signal.SIGINT, signal.SIGKILL:
            console.unlink(missing_ok=True)
            words = self.words({"fault": "hang", "at": 5})
            with subprocess.Popen([BIN / "percuss", *words], env=self.env, cwd=self.scratch,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
                wait_until(lambda: console.exists() and "hanging" in console.read_text())
                run.send_signal(number)
            self.assertTrue(wait_until(self.mock_is_gone))
            if number == signal.SIGINT:
                self.assertEqual(read_summary(self.output)["status"], "interrupted")

    def test_wrong_input_starts_nothing(self):
        bare = self.write("bare.yaml", "percuss: 1\nnodes:\n  - {name: a}\n")
        frame = self.write("frame.yaml", "percuss: 1\nframes:\n  - {name: f}\n"
                           "nodes: [{mbdyn: {node: 1}}]\n")
        nowhere = {**self.env, "MBDYN": "", "PATH": str(self.temporary)}
        cases = [
            ("put `mbdyn` on PATH", self.words({}), nowhere),
            ('$MBDYN is "/no/such"', self.words({}), {**self.env, "MBDYN": "/no/such"}),
            ("cannot read the deck", ["mbdyn", DROP, "missing.mbd"], self.env),
            ('bare.yaml: line 3: node "a"', self.words({}, bare), self.env),
            ('frame.yaml: line 3: frame "f"', self.words({}, frame), self.env),
            ("which DECK", ["mbdyn", DROP], self.env),
        ]
        for words, arguments, env in cases:
            with self.subTest(words):
                self.assertIn(words, self.percuss(*arguments, status=2, env=env).stderr)
                self.assertFalse(self.output.exists())


if __name__ == "__main__":
    main()
