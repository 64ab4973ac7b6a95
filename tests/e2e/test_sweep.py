"""Sweeps, on one machine and on a local Dask cluster."""

import csv
import importlib.util
import math
import shutil
import sys
import unittest

from support import BIN, ROOT, Case, main

MODEL = """\
percuss: 1
time: {step: 0.005, end: 0.5}
gravity: [0, 0, -10]
output: {report: false}
nodes: [{name: puck, mass: 1, velocity: [1, 0, 0]}]
planes: [{name: floor, normal: [0, 0, 1]}]
bodies: [{name: wheel, mass: 1, inertia: [1, 1, 1], position: [0, 0, 2]}]
joints:
  - {name: crank, type: revolute, between: [ground, wheel], axis: [0, 1, 0], drive: {speed: 1}}
integrator: {project: true}
"""
FRICTION, SPEED = "planes.floor.friction", "joints.crank.drive.speed"


class SweepTest(Case):
    def setUp(self):
        super().setUp()
        self.model = self.write("puck.yaml", MODEL)
        self.folder = self.scratch / "results/puck-sweep"

    def sweep(self, *arguments, **options):
        done = self.percuss("sweep", self.model, "--monolithic", "-j2", *arguments, **options)
        with open(self.folder / "sweep.csv", newline="", encoding="utf-8") as file:
            return done, list(csv.DictReader(file))

    def stamps(self):
        return {path: path.stat().st_mtime_ns for path in self.folder.glob("*/nodes.csv")}

    def test_the_table_holds_the_closed_forms(self):
        _, rows = self.sweep("--vary", f"{FRICTION}=0.25,0.5", "--vary", f"{SPEED}=2,-4",
                             "--ratio", "puck.dx/crank.turns")
        self.assertEqual([(row[FRICTION], row[SPEED]) for row in rows],
                         [("0.25", "2"), ("0.25", "-4"), ("0.5", "2"), ("0.5", "-4")])
        for row in rows:
            distance, angle = 1 / (20 * float(row[FRICTION])), 0.5 * float(row[SPEED])
            self.assertAlmostEqual(float(row["puck.dx"]), distance, places=9)
            self.assertAlmostEqual(float(row["crank.travel"]), angle, places=7)
            self.assertAlmostEqual(float(row["puck.dx/crank.turns"]),
                                   2 * math.pi * distance / angle, places=7)
        self.assertTrue((self.folder / "report.html").exists())

    def test_a_restart_runs_only_what_is_missing_or_changed(self):
        _, rows = self.sweep("--vary", "nodes.puck.velocity=[1,0,0],[2,0,0]")
        (self.folder / rows[1]["case"] / "summary.json").unlink()
        kept = self.folder / rows[0]["case"] / "nodes.csv"
        before = self.stamps()[kept]
        self.write("puck.yaml", "# A comment changes nothing.\n" + MODEL)
        done, rows = self.sweep("--vary", "nodes.puck.velocity=[1,0,0],[2,0,0],[3,0,0]")
        self.assertIn("3 of 3 cases are done, 1 of them from before", done.stdout)
        self.assertEqual(self.stamps()[kept], before)
        self.assertEqual([round(float(row["puck.dx"]), 9) for row in rows], [0.5, 1, 1.5])
        _, rows = self.sweep("--vary", "nodes.puck.velocity=[1,0,0]", "--set", "time.end=0.25")
        self.assertAlmostEqual(float(rows[0]["puck.dx"]), 0.25)

    def test_a_case_that_was_run_otherwise_is_not_done(self):
        vary = "--vary", "nodes.puck.velocity=[1,0,0]"
        case = self.folder / self.sweep(*vary)[1][0]["case"]
        again = "run", case / "case.yaml", "-o", case, "--overwrite"
        self.percuss(*again, "--monolithic", "--set", "time.end=0.25")
        self.assertEqual(self.sweep(*vary, "--collect", status=1)[1][0]["status"], "pending")
        self.assertAlmostEqual(float(self.sweep(*vary)[1][0]["puck.dx"]), 0.5)

        for options, words in [(["--monolithic", "--set", "time.end=1"], "past time.end"),
                               (["--monolithic", "--set", "nodes.puck.mass=2"], "another model"),
                               ([], "another host")]:
            self.percuss(*again, *options)
            stamps = self.stamps()
            done, rows = self.sweep(*vary, status=1)
            self.assertIn(words, done.stderr)
            self.assertEqual((rows[0]["status"], self.stamps()), ("failed", stamps))
            self.assertNotIn(case.name, self.sweep(*vary, "--plan")[0].stdout)
        self.assertAlmostEqual(float(self.sweep(*vary, "--overwrite")[1][0]["puck.dx"]), 0.5)

    def test_each_cases_warnings_are_printed(self):
        for _ in "run", "from before":
            done, rows = self.sweep("--vary", "bodies.wheel.inertia=[1,1,1],[1,3,1]", "-q",
                                    "--set", f"{SPEED}=0")
            self.assertEqual([row["warnings"] for row in rows], ["0", "1"])
            self.assertRegex(done.stderr, f'^Warning: {rows[1]["case"]}: .*"wheel".*\n$')

    def test_failed_cases_spare_the_others(self):
        """The first is a wrong model, and the second does not converge."""
        done, rows = self.sweep(
            "--set", "integrator={method: nsga}",
            "--set", "springs=[{between: [puck, {point: [0, 1, 1]}], stiffness: 1000}]",
            "--vary", "integrator.max_iterations=0,1,50", status=1)
        self.assertEqual([row["status"] for row in rows], ["failed", "failed", "ok"])
        self.assertIn("at least 1", rows[0]["message"])
        self.assertIn("did not converge", rows[1]["message"])
        self.assertEqual([bool(row["puck.dx"]) for row in rows], [False, False, True])
        self.assertIn(rows[1]["case"], done.stderr)

    def test_a_wrong_key_runs_nothing(self):
        done = self.percuss("sweep", self.model, "--vary", "planes.floor.fiction=1,2", status=2)
        self.assertIn('"friction"', done.stderr)
        self.assertFalse(self.folder.exists())

    @unittest.skipUnless(importlib.util.find_spec("distributed"), "Dask is not installed")
    def test_dask_gives_the_same_files(self):
        from distributed import Client, LocalCluster
        sys.path.insert(0, str(ROOT / "client/python"))
        from percuss.sweep import run_sweep
        self.sweep("--vary", f"{FRICTION}=0.25,-1,0.5", "--vary", "gravity=[0, 0, -10]", status=1)
        expected = {path.relative_to(self.folder): path.read_bytes()
                    for path in self.folder.rglob("*.csv")}
        shutil.rmtree(self.folder)
        with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
                          dashboard_address=None,
                          scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                          local_directory=str(self.scratch)) as cluster, Client(cluster) as client:
            def sweep():
                return run_sweep(client, self.model,
                                 {FRICTION: [0.25, -1, 0.5], "gravity": [[0, 0, -10]]},
                                 self.folder, monolithic=True, program=BIN / "percuss")
            with self.assertWarnsRegex(UserWarning, "crank"):
                rows = sweep()
            stamps = self.stamps()
            self.assertEqual(sweep(), rows)
            self.assertEqual(self.stamps(), stamps)
        self.assertEqual([row["status"] for row in rows], ["ok", "failed", "ok"])
        for name, content in expected.items():
            self.assertEqual((self.folder / name).read_bytes(), content, name)


if __name__ == "__main__":
    main()
