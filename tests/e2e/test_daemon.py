"""percussd over time: many sessions, peers that die, checkpoints, limits and `percuss ctl`."""

import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack

from support import BIN, main, read_columns, read_summary
from wire import BALL, DEADLINE, FALL_START, H, HEAVY, POINT, ServerCase, tables, wait_for


class Sessions(ServerCase):
    def test_64_sessions_at_once_equal_each_alone(self):
        daemon = self.serve()

        def run(number):
            host = self.connect(daemon)
            start = [0, 0, 0.001 + 1e-5 * number], [number / 9, 0, -0.2]
            host.open(POINT if number % 2 else BALL, position=start[0], velocity=start[1],
                      results=f"{number}-{next(self.numbers)}")
            end = host.fall(1, 20, (*start, [0, 0, 0])) if number % 2 else host.push(1, 20)
            return end, tables(self.results / host.call("close")["summary"]["results"])

        with ThreadPoolExecutor(64) as pool:
            together = list(pool.map(run, range(64)))
        self.assertEqual(together, [run(number) for number in range(64)])

    def test_a_slow_session_does_not_stall_another(self):
        daemon = self.serve()
        slow, quick = self.connect(daemon), self.connect(daemon)
        slow.open(HEAVY % 100000, no_results=True)
        slow.send("step", step=1, h=0.1)
        wait_for(lambda: quick.call("ping", session=slow.session)["working"], "the slow step")
        quick.open(BALL)
        quick.push(1, 50)
        states = [session["status"] for session in quick.call("status")["sessions"]]
        self.assertEqual(states, ["working", "open"])
        daemon.kill()

    def test_an_abandoned_session_is_closed_and_a_slow_host_is_kept(self):
        for bind in (None, "tcp://127.0.0.1:*"):
            daemon = self.serve("--abandon-after", 0.3, bind=bind)
            slow, dead = self.connect(daemon), self.connect(daemon)
            slow.open(BALL)
            folder = self.results / dead.open(BALL)["results"]
            slow.push(1, 10)
            dead.push(1, 10)
            dead.disconnect()
            self.connect(daemon).call("status")  # it may get the dead host's descriptor
            wait_for(lambda: "abandoned" in daemon.log, "the session to end")
            self.assertEqual(read_summary(folder)["status"], "abandoned")
            self.assertEqual(len(read_columns(folder / "nodes.csv")["t"]), 10)
            self.assertTrue((folder / "checkpoint.pcs").exists())
            time.sleep(0.6)
            slow.push(11, 12)
            self.assertRefused(slow.ask("close", session=dead.session), "no_session", "abandoned")

    def test_the_idle_limit(self):
        daemon = self.serve("--idle-limit", 0.2)
        host = self.connect(daemon)
        host.open(BALL)
        wait_for(lambda: "stayed connected" in daemon.log, "the session to end")
        self.assertRefused(host.ask("step", step=1, h=H), "no_session", "abandoned")

    def test_contact_only_is_recorded_whichever_side_has_the_bodies(self):
        host = self.connect(self.serve())
        model = POINT.replace("report: false", "vtk: true") + """
bodies: [{name: arm, mass: 1, inertia: [1, 1, 1]}]
joints: [{name: pin, type: revolute, between: [ground, arm], axis: [0, 1, 0]}]
"""
        host.open(model, contact_only=True, results="arm")
        position = host.fall(1, 60, FALL_START)[0]
        host.call("close")
        folder = self.results / "arm"
        self.assertEqual(read_columns(folder / "nodes.csv")["ball.z"][-1], position[2])
        self.assertEqual(read_summary(folder)["impacts"], 1)
        self.assertEqual([(folder / name).exists() for name in ("report.html", "bodies.csv")],
                         [True, False])

    def test_the_frames_of_a_message_count_together(self):
        def peak_mib():
            status = Path(f"/proc/{daemon.process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) / 1024

        for bind in None, "tcp://127.0.0.1:*":
            daemon = self.serve("--limit=message-bytes=1e6", bind=bind)
            host, other = self.connect(daemon), self.connect(daemon)
            other.open(BALL)
            before = peak_mib()
            host.socket.send_multipart([bytes(500000)] * 600, copy=False)
            wait_for(lambda: "closed a connection" in daemon.log, "the server to hang up")
            # The cut comes at 18 MiB of the 286, and a sanitizer multiplies that.
            self.assertLess(peak_mib() - before, 140)
            for _ in range(40):  # whole messages do not add up
                self.assertRefused(other.raw(bytes(500000), b"more"), "bad_input", "single frame")
            other.push(1, 2)

    def test_limits(self):
        limits = ["sessions=2", "message-bytes=4000", "nodes=3", "facets=20", "substeps=5"]
        host = self.connect(self.serve(*[f"--limit={limit}" for limit in limits]))
        for model, part in [(BALL + "#" * 4000, "4000"), (BALL + "contact: {facets: 21}", "20"),
                            (BALL + "integrator: {substeps: 6}", "5"), (HEAVY % 1, "3")]:
            self.assertRefused(host.ask("open", version=1, model=model), "limit", part)
        self.assertRefused(host.raw(msgpack.packb([0] * 600)), "limit", "500 values")
        host.open(BALL)
        host.open(BALL)
        self.assertRefused(host.ask("open", version=1, model=BALL), "limit", "2 sessions")
        host.call("close")
        host.open(BALL)


class Swaps(ServerCase):
    MODEL = "contact: {swaps: [{at: 0.003, solver: newton}, {at: 0.006, solver: lemke}]}"

    def solvers(self, host, first, last):
        return [host.push(step, step)["solver"] for step in range(first, last + 1)]

    def test_the_server_makes_the_models_swaps_in_both_couplings(self):
        host = self.connect(self.serve())
        for name, model in ("force", BALL), ("motion", POINT):
            host.open(model + self.MODEL, results=name)
            host.push(1, 8) if model == BALL else host.fall(1, 8, FALL_START)
            host.call("close")
            rows = (self.results / name / "steps.csv").read_text().split()[2:]
            self.assertEqual([row.split(",")[7] for row in rows],
                             ["auto"] * 3 + ["newton"] * 3 + ["lemke"] * 2)

    def test_a_swap_by_hand_stands_until_the_next_also_in_a_saved_state(self):
        host = self.connect(self.serve())
        for step in 3, 4:  # as the model's is due, and after it
            host.open(BALL + self.MODEL)
            host.push(1, step)
            host.call("set", solver="auto")
            state = host.call("save")["state"]
            expected = ["auto"] * (6 - step) + ["lemke"]
            self.assertEqual(self.solvers(host, step + 1, 7), expected)
            host.open(BALL + self.MODEL, state=state)
            self.assertEqual(self.solvers(host, step + 1, 7), expected)


class Checkpoints(ServerCase):
    def undisturbed(self, daemon, steps):
        host = self.connect(daemon)
        host.open(BALL, results="whole")
        host.push(1, steps)
        host.call("close")
        return tables(self.results / "whole")

    def finish(self, daemon, steps):
        """Returns the step that it resumed from."""
        host = self.connect(daemon)
        done = host.open(BALL, results="cut", resume="latest")["step"]
        host.push(done + 1, steps)
        host.call("close")
        self.assertEqual(tables(self.results / "cut"), self.undisturbed(daemon, steps))
        return done

    def begin(self, daemon, steps):
        host = self.connect(daemon)
        host.open(BALL, results="cut")
        host.push(1, steps)
        return host

    def test_on_a_signal(self):
        daemon = self.serve()
        self.begin(daemon, 50)
        daemon.process.send_signal(signal.SIGINT)
        self.assertEqual(daemon.process.wait(DEADLINE), 0)
        self.assertEqual(read_summary(self.results / "cut")["status"], "interrupted")
        self.assertEqual(list(self.scratch.glob("socket*")), [])
        self.assertEqual(self.finish(self.serve(), 120), 49)

    def test_periodically_and_after_sigkill(self):
        daemon = self.serve("--checkpoint-every", 0.05)
        host = self.begin(daemon, 50)
        time.sleep(0.06)
        host.push(51, 60)
        daemon.kill()
        self.assertGreaterEqual(self.finish(self.serve(bind=daemon.endpoint), 120), 50)

    def test_on_request(self):
        daemon = self.serve()
        host = self.begin(daemon, 50)
        self.assertIn("step 49", self.percuss("ctl", daemon.endpoint, "checkpoint", "cut").stdout)
        host.push(51, 600)
        daemon.kill()
        self.assertEqual(self.finish(self.serve(), 120), 49)

    def test_a_host_that_comes_back_takes_over_its_folder(self):
        daemon = self.serve()
        host = self.begin(daemon, 50)
        self.assertRefused(host.ask("open", version=1, model=BALL, results="cut", resume="latest"),
                           "bad_input", "another session")
        host.disconnect()
        wait_for(lambda: "lost its host" in daemon.log, "the server to notice")
        self.assertEqual(self.finish(daemon, 120), 49)

    def test_the_hosts_own_state_outlives_later_checkpoints(self):
        daemon = self.serve()
        host = self.connect(daemon)
        host.open(POINT, results="whole")
        host.fall(1, 120, FALL_START)
        host.call("close")
        host.open(POINT, results="cut")
        state = host.fall(1, 50, FALL_START)
        host.call("checkpoint", commit=True, host_state=msgpack.packb(state))
        host.fall(51, 70, state)
        daemon.stop()
        host = self.connect(self.serve())
        opened = host.open(POINT, results="cut", resume="host")
        host.fall(opened["step"] + 1, 120, msgpack.unpackb(opened["host_state"]))
        host.call("close")
        self.assertEqual(tables(self.results / "cut"), tables(self.results / "whole"))

    def test_a_finished_session_goes_on_to_a_later_end(self):
        host = self.connect(self.serve())
        host.open(BALL + "time: {end: 0.05}", results="cut")
        host.push(1, 20)
        host.call("checkpoint", commit=True, host_state=b"mine")
        host.push(21, 50)
        host.call("close")
        for model in BALL + "time: {end: 0.03}", BALL + "time: {end: 0.08, step: 0.002}":
            before = tables(self.results / "cut")
            self.assertRefused(host.ask("open", version=1, model=model, results="cut",
                                        resume="host"), "bad_input", "time.end")
            self.assertEqual(tables(self.results / "cut"), before)
        host.open(BALL, results="whole")
        host.push(1, 80)
        host.call("close")
        for which, step in ("latest", 50), ("host", 20):
            opened = host.open(BALL + "time: {end: 0.08}", results="cut", resume=which)
            self.assertEqual((opened["step"], opened["end"]), (step, 0.08))
            host.push(step + 1, 80)
            host.call("close")
            self.assertEqual(tables(self.results / "cut"), tables(self.results / "whole"))

    def test_results_are_not_replaced_unasked(self):
        daemon = self.serve()
        host = self.begin(daemon, 20)
        host.call("checkpoint")
        host.call("close")
        before = tables(self.results / "cut")
        again = {"version": 1, "model": BALL, "results": "cut"}
        self.assertRefused(host.ask("open", **again), "bad_input", "already holds")
        other = again | {"model": BALL.replace("0.8", "0.7"), "resume": "latest"}
        self.assertRefused(host.ask("open", **other), "bad_input", "another model")
        self.assertEqual(tables(self.results / "cut"), before)
        host.call("open", **again, overwrite=True)

    def test_a_full_disk_is_an_error(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

        daemon = self.serve(preexec_fn=limit_files)
        host = self.connect(daemon)
        host.open(BALL, results="run")
        for step in range(1, 5000):
            if not (reply := host.ask("step", step=step, h=H))["ok"]:
                break
        self.assertRefused(reply, "io_error", ".csv")
        self.assertEqual(read_summary(self.results / "run")["status"], "failed")
        self.assertRefused(host.ask("close"), "no_session", "failed")
        host.open(BALL, no_results=True)


class Control(ServerCase):
    def test_status_solver_and_stop(self):
        daemon = self.serve()
        host = self.connect(daemon)
        host.open(BALL, results="run")
        host.push(1, 101)
        host.ask("step", step=7, h=H)
        heading, row = self.percuss("ctl", daemon.endpoint, "status").stdout.splitlines()[1:]
        shown = dict(zip(heading.split(), row.split(), strict=True))
        self.assertEqual(
            [shown[name] for name in ("session", "time", "exchanges", "solver", "refused")],
            [host.session, "0.1", "202", "auto", "1"])

        self.percuss("ctl", daemon.endpoint, "solver", host.session[:6], "lemke")
        self.assertEqual(host.push(102, 103)["solver"], "lemke")
        for arguments in (["solver", "run", "nope"], ["solver", "nope", "auto"], ["nope"]):
            self.assertIn("nope", self.percuss("ctl", daemon.endpoint, *arguments, status=2).stderr)

        self.percuss("ctl", daemon.endpoint, "stop")
        self.assertEqual(read_summary(self.results / "run")["status"], "interrupted")
        self.assertEqual(daemon.process.wait(DEADLINE), 0)
        solvers = [line.split(",")[7] for line in (self.results / "run" / "steps.csv").read_text()
                   .splitlines()]
        self.assertEqual(solvers[-2:], ["auto", "lemke"])

    def test_no_server(self):
        endpoint = self.new_endpoint()
        message = self.percuss("ctl", endpoint, "status", "--timeout", 0.3, status=1).stderr
        self.assertIn(endpoint, message)
        self.assertIn("0.3 s", message)

    def test_wrong_usage(self):
        for arguments in (["--nope"], ["--bind"], ["--bind", "nope"], ["--limit", "nope=1"],
                          ["--limit", "nodes=-1"], ["--log-level", "nope"], ["--idle-limit", "0"]):
            done = subprocess.run([BIN / "percussd", *arguments], capture_output=True, text=True,
                                  timeout=DEADLINE)
            self.assertEqual(done.returncode, 2, done.stderr)


if __name__ == "__main__":
    main()
