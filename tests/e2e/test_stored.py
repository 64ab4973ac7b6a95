"""What release 1.0.0 stored, and the programs in its manual; see tests/stored."""

import csv
import importlib
import importlib.util
import os
import struct
import subprocess
import sys
import tarfile
import unittest

import numpy as np

from support import BIN, BUILD, ROOT, Case, main
from wire import DEADLINE, ServerCase

STORED, PACKAGE = ROOT / "tests/stored", ROOT / "client/python"
RELEASE = STORED / "1.0.0"
os.environ["PERCUSSD"] = str(BIN / "percussd")
sys.path[:0] = str(PACKAGE), str(STORED)
percuss, cases = map(importlib.import_module, ("percuss", "cases"))

G, END = 9.81, cases.LAST_STEP * cases.H
TO_THE_END = "--set", f"time.end={END}"
# The first half was stepped by other code. Allowed: a tenth of a step's travel at 1 m/s, a quarter
# of the speed that gravity adds in a step, and the same at the rim of a wheel.
POSITION, VELOCITY, RADIUS = 0.1 * cases.H, 0.25 * G * cases.H, 0.1
TOLERANCES = {"v": VELOCITY, "w": VELOCITY / RADIUS, "r": POSITION / RADIUS}


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def crc64_xz(data):
    value = 2**64 - 1
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0xc96c5795d7870f42 if value & 1 else 0)
    return value ^ 2**64 - 1


class Stored(Case):
    def setUp(self):
        super().setUp()
        with tarfile.open(RELEASE / "stored.tar.xz") as archive:
            archive.extractall(self.scratch)

    def assert_continued(self, folder, before):
        """The old rows are there but for the closing one, and the new ones fit their header."""
        for path in folder.glob("*.csv"):
            with open(path, newline="") as file:
                header, *rows = csv.reader(file)
            self.assertEqual({len(row) for row in rows}, {len(header)}, path.name)
            old_header, *old_rows = csv.reader(before[path].decode().splitlines())
            kept = [row for row in old_rows if row[0] != old_rows[-1][0]]
            self.assertEqual([row[:len(old_header)] for row in [header, *rows[:len(kept)]]],
                             [old_header, *kept])
            self.assertAlmostEqual(float(rows[-1][0]), END)
        self.assertNotIn("substeps", percuss.load_results(folder).summary)  # it would be too few

    def assert_same_motion(self, found, expected):
        for table in "nodes", "bodies":
            for name, column in found.table(table).items():
                np.testing.assert_allclose(
                    column, expected.table(table)[name], rtol=0, err_msg=name,
                    atol=TOLERANCES.get(name.split(".")[-1][0], POSITION))
        # In motion coupling, the old rows have a penalty plane's loss under damping.
        ledgers = [dict(results.table("energy")) for results in (found, expected)]
        for ledger in ledgers:
            ledger["damping_loss"] = ledger["damping_loss"] + ledger["impact_loss"]
            ledger["impact_loss"] = ledger["impact_loss"][-1]
        for name, column in ledgers[0].items():
            np.testing.assert_allclose(column, ledgers[1][name], rtol=0, err_msg=name,
                                       atol=0.01 * expected.summary["energy_scale"])
        for key in "status", "steps", "solver":
            self.assertEqual(found.summary[key], expected.summary[key])

    def test_runs_go_on_as_if_never_stopped(self):
        for name, arguments in cases.RUNS.items():
            with self.subTest(name):
                folder = self.scratch / "runs" / name
                before = files_of(folder)
                self.percuss("run", "--resume", "-o", folder, *TO_THE_END)
                self.assert_continued(folder, before)
                self.assert_same_motion(percuss.load_results(folder), percuss.load_results(
                    self.run_model(*arguments, *TO_THE_END)))

    def test_a_run_keeps_its_columns_through_a_second_resume(self):
        folder = self.scratch / "runs/force-multistep"
        before = files_of(folder)
        self.percuss("run", "--resume", "-o", folder, "--set", "time.end=0.11")
        self.percuss("run", "--resume", "-o", folder, *TO_THE_END)
        self.assert_continued(folder, before)

    def assert_pucks_at_the_end(self, position, velocity):
        for row, friction in enumerate([0.3, 0.2]):
            self.assertAlmostEqual(position[row][0], END - friction * G * END**2 / 2, delta=1e-6)
            self.assertAlmostEqual(velocity[row][0], 1 - friction * G * END, delta=1e-6)
        self.assertAlmostEqual(position[1][2], 0.1 * END, delta=1e-6)
        landing = (2 * 0.11 / G) ** 0.5  # which is found to within a step
        self.assertAlmostEqual(velocity[2][2], G * (0.5 * landing - (END - landing)),
                               delta=1.5 * G * cases.H)

    def test_sessions_go_on_from_their_checkpoints(self):
        for name, settings in cases.SESSIONS.items():
            with self.subTest(name):
                folder = self.scratch / "sessions" / name
                before = files_of(folder)
                with percuss.Session(cases.PUCKS, settings=settings, results=folder,
                                     resume="host" if "motion" in name else "latest",
                                     channels=cases.CHANNELS) as session:
                    self.assertEqual(session.start_step, cases.SAVED_STEP)
                    self.assertEqual(session.host_state,
                                     (self.scratch / f"states/{name}.host").read_bytes())
                    cases.drive(percuss, session, name, cases.LAST_STEP, session.host_state)
                self.assert_continued(folder, before)
                results = percuss.load_results(folder)
                self.assert_pucks_at_the_end(*([motion(node)[-1] for node in session.nodes]
                                               for motion in (results.position, results.velocity)))
                np.testing.assert_allclose(results.table("channels")["clock"][1:], results.t[1:])
                self.assertAlmostEqual(
                    results.table("energy")["friction_loss"][-1],
                    sum(1 - (1 - friction * G * END)**2 for friction in (0.3, 0.2)) / 2, delta=0.01)

    def test_sessions_go_on_to_a_later_end(self):
        for name, settings in cases.SESSIONS.items():
            with percuss.Session(cases.PUCKS, settings={**settings, "time.end": 7}, resume="latest",
                                 results=self.scratch / "sessions" / name,
                                 channels=cases.CHANNELS) as session:
                self.assertGreaterEqual(session.start_step, cases.SAVED_STEP)

    def test_engines_go_on_from_saved_states(self):
        for name, settings in cases.SESSIONS.items():
            state, host = ((self.scratch / f"states/{name}.{part}").read_bytes()
                           for part in ("engine", "host"))
            with self.subTest(name), percuss.Session(cases.PUCKS, settings=settings, state=state,
                                                     channels=cases.CHANNELS) as session:
                end = cases.drive(percuss, session, name, cases.LAST_STEP, host)
                self.assert_pucks_at_the_end(*np.frombuffer(end, "<f8").reshape(3, 3, 3)[:2])

    def test_a_state_that_does_not_fit_is_refused(self):
        with percuss.Server() as server:
            for name, settings in cases.SESSIONS.items():
                state = (self.scratch / f"states/{name}.engine").read_bytes()
                wrong = [(cases.PUCKS, state[:size]) for size in range(8, len(state), 197)]
                wrong += [(cases.PUCKS, state + bytes(8)), (cases.WORKSHOP, state)]
                for model, data in wrong:
                    with self.assertRaisesRegex(percuss.BadInput, "does not fit"):
                        percuss.Session(model, server.endpoint, state=data,
                                        settings=settings if model == cases.PUCKS else None)

    def test_a_refused_checkpoint_leaves_the_folder_as_it_was(self):
        folder = self.scratch / "runs/force-multistep"
        before = files_of(folder)
        other = self.percuss("run", cases.WHEELS, "--resume", "-o", folder, status=2)
        self.assertIn("another model", other.stderr)
        self.assertEqual(files_of(folder), before)

        self.percuss("run", "--resume", "-o", folder, "--set", "time.end=0.11")
        file = (folder / "checkpoint.pcs").read_bytes()
        payload = file[32:-8] + struct.pack("<Q12sQd", 12, b"state.future", 8, 1.0)
        file = file[:24] + struct.pack("<Q", len(payload)) + payload
        (folder / "checkpoint.pcs").write_bytes(file + struct.pack("<Q", crc64_xz(file)))
        before = files_of(folder)
        later = self.percuss("run", "--resume", "-o", folder, *TO_THE_END, status=2)
        self.assertIn('"state.future"', later.stderr)
        self.assertEqual(files_of(folder), before)

    def test_every_folder_is_reported_on_and_loaded(self):
        folders = [path.parent for path in self.scratch.rglob("summary.json")]
        self.assertEqual(len(folders), len(cases.RUNS) + len(cases.SESSIONS) + 2)
        for folder in folders:
            with self.subTest(folder.name):
                self.percuss("report", folder)
                results = percuss.load_results(folder)
                self.assertIn(results.table("contacts")["node"][0],
                              (folder / "report.html").read_text())
                for path in folder.glob("*.csv"):
                    self.assertEqual(results.table(path.stem)["t"][-1], results.summary["t"])

    def test_a_sweep_is_reported_on_and_its_cases_are_reused(self):
        sweep = self.scratch / "sweep"
        finished = {path: path.stat().st_mtime for path in sweep.glob("*/nodes.csv")}
        self.percuss("report", sweep)
        self.assertIn("planes.floor.friction", (sweep / "report.html").read_text())
        self.percuss("sweep", *cases.SWEEP[:-1], cases.SWEEP[-1] + ",0.4", "-o", sweep)
        self.assertEqual({path: path.stat().st_mtime for path in finished}, finished)
        self.assertEqual(len(list(sweep.glob("*/nodes.csv"))), 3)
        with open(sweep / "sweep.csv", newline="") as file:
            travels = [float(row["slider.dx"]) for row in csv.DictReader(file)]
        np.testing.assert_allclose(travels, END - np.array([0.1, 0.2, 0.4]) * G * END**2 / 2)


class Programs(ServerCase):
    def output(self, *command):
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True,
                              env=os.environ | {"PYTHONPATH": str(PACKAGE)}, timeout=DEADLINE)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def python(self, name):
        return self.output(sys.executable, RELEASE / "examples" / name)

    def test_c(self):
        self.assertIn(f"t = 1.00 s, x = {(5 - 0.3 * G) / 2:.6f} m",
                      self.output(BUILD / "tests/released-c-host", self.serve().endpoint))

    @unittest.skipUnless((BUILD / "examples/fortran-host").exists(), "there is no Fortran compiler")
    def test_fortran(self):
        output = self.output(BUILD / "tests/released-fortran-host", "embedded://")
        self.assertAlmostEqual(float(output.split()[2]), 0.8**2, delta=0.005)

    def test_python(self):
        self.assertIn("rebound to 0.64 m", self.python("session.py"))

    @unittest.skipUnless(importlib.util.find_spec("scipy"), "SciPy is not installed")
    def test_python_with_scipy(self):
        self.assertAlmostEqual(float(self.python("pendulum.py").split()[2]), 0.8**2, delta=0.005)

    def test_a_bare_socket(self):
        self.serve(bind=f"ipc://{self.scratch}/percuss.sock")
        self.assertIn("x = 1.000 m", self.python("bare_socket.py"))


if __name__ == "__main__":
    main()
