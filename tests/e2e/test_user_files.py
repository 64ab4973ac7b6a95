"""No command replaces or removes a file that Percuss did not write."""

import os
import shutil

from support import Case, main, read_summary

MODEL = """\
percuss: 1
time: {step: 0.01, end: 0.03}
nodes: [{name: ball, mass: 1, position: [0, 0, 1]}]
planes: [{name: floor, normal: [0, 0, 1]}]
"""
RUN = "run", "ball.yaml", "--monolithic", "-o", "out"
SWEEP = "sweep", "ball.yaml", "--monolithic", "-o", "out", "--vary"


class UserFiles(Case):
    def setUp(self):
        super().setUp()
        self.write("ball.yaml", MODEL)
        self.out = self.scratch / "out"

    def contents(self):
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}

    def assertRefused(self, words, *arguments, **options):
        before = self.contents()
        self.assertIn(words, self.percuss(*arguments, status=2, **options).stderr)
        self.assertEqual(self.contents(), before)

    def only_file(self, name, text="t,mine\n"):
        shutil.rmtree(self.out, ignore_errors=True)
        (self.out / name).parent.mkdir(parents=True)
        (self.out / name).write_text(text)

    def test_copies_of_results_outlive_a_resume_and_an_overwrite(self):
        self.percuss(*RUN, "--set", "output.vtk=true")
        copies = {"checkpoint.pcs": "checkpoint-good.pcs", "nodes.csv": "nodes-1.csv",
                  "summary.json": "summary.json.part",
                  "vtk/step-00000003.vtp": "vtk/step-00000009-kept.vtp"}
        kept = {self.out / copy: (self.out / name).read_bytes() for name, copy in copies.items()}
        for path, content in kept.items():
            path.write_bytes(content)
        self.percuss("run", "--resume", "-o", "out", "--set", "time.end=0.05")
        self.percuss(*RUN, "--overwrite")
        self.assertEqual({path: path.read_bytes() for path in kept}, kept)
        self.assertEqual(os.listdir(self.out / "vtk"), ["step-00000009-kept.vtp"])

    def test_a_file_with_the_name_of_a_result_is_refused_even_with_overwrite(self):
        for name in "nodes.csv", "summary.json", "report.html", "vtk/step-00000001.vtp":
            self.only_file(name)
            for flag in "--overwrite", "--resume", "-q":
                self.assertRefused(name, *RUN, flag)

    def test_so_is_one_that_was_put_among_results(self):
        for name in "bodies.csv", "report.html":
            self.only_file("notes.txt")
            self.percuss(*RUN)
            (self.out / name).write_text("mine\n")
            self.assertRefused(name, *RUN, "--overwrite")
            self.assertRefused(name, *RUN, "--resume", "--set", "time.end=0.05")

    def test_a_report_replaces_only_a_report(self):
        self.percuss(*RUN)
        for name in "ball.yaml", "out/nodes.csv":
            self.assertRefused(name, "report", "out", "-o", name)
        page = self.write("page.html", "")
        for _ in range(2):
            self.percuss("report", "out", "-o", page)
        self.assertEqual(page.read_bytes(), (self.out / "report.html").read_bytes())
        (self.out / "report.html").write_text("<!DOCTYPE html><title>Mine</title>")
        self.assertRefused("report.html", "report", "out")

    def test_a_sweep_replaces_only_its_own_table_and_report(self):
        for name in "sweep.csv", "report.html":
            self.only_file(name, "case,mine\n")
            for flag in "-q", "--overwrite", "--plan", "--collect":
                self.assertRefused(name, *SWEEP, "nodes.ball.mass=1", flag)
        self.only_file("notes.txt")
        self.percuss(*SWEEP, "nodes.ball.mass=1")
        self.assertRefused("other keys", *SWEEP, "nodes.ball.radius=0.1")
        self.assertRefused("holds a sweep", *RUN, "--overwrite")
        self.percuss(*SWEEP, "nodes.ball.radius=0.1", "--overwrite")
        self.assertIn("radius", (self.out / "sweep.csv").read_text())

    def test_mbdyn_does_not_write_over_the_files_of_a_run_without_percuss(self):
        command = "mbdyn", self.write("point.yaml", MODEL.replace("mass: 1", "mbdyn: {node: 1}"))
        command += self.write("deck.mbd", ""), "-o", "out"
        never_started = os.environ | {"MBDYN": shutil.which("false")}
        for name in "mbdyn.mov", "mbdyn.out", "mbdyn.txt":
            self.only_file(name)
            for flag in "-q", "--overwrite":
                self.assertRefused(name, *command, flag, env=never_started)

    def test_resume_never_cuts_finished_results_short(self):
        """Their checkpoint may be older than their last row, or missing."""
        self.percuss(*RUN)
        older = (self.out / "checkpoint.pcs").read_bytes()
        self.percuss(*RUN, "--resume", "--set", "time.end=0.1")
        (self.out / "checkpoint.pcs").write_bytes(older)
        for _ in "older", "missing":
            for end in 0.05, 0.095:
                self.assertRefused("past time.end", *RUN, "--resume", "--set", f"time.end={end}")
            stamp = (self.out / "nodes.csv").stat().st_mtime_ns
            self.percuss("run", "--resume", "-o", "out")
            self.assertEqual((self.out / "nodes.csv").stat().st_mtime_ns, stamp)
            (self.out / "checkpoint.pcs").unlink(missing_ok=True)
        self.percuss(*RUN, "--resume", "--set", "time.end=0.2")
        self.assertEqual(read_summary(self.out)["steps"], 20)


if __name__ == "__main__":
    main()
