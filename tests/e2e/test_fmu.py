"""`percuss fmu`: what the archive holds, and what the command refuses."""

import re
import subprocess
import zipfile
from xml.etree import ElementTree

import support

BALL = support.EXAMPLES / "thesis/bouncing-ball.yaml"


class Export(support.Case):
    def export(self, model, *arguments):
        self.percuss("fmu", model, "-o", "unit.fmu", *arguments)
        with zipfile.ZipFile(self.scratch / "unit.fmu") as archive:
            archive.extractall(self.scratch / "unit")
        return self.scratch / "unit"

    def test_the_binary_needs_only_the_c_library_and_exports_only_fmi(self):
        binary, = self.export(BALL).glob("binaries/*/percuss.so")
        needed = re.findall(r"NEEDED\s+(\w+)", subprocess.check_output(["objdump", "-p", binary],
                                                                       text=True))
        allowed = {"libc", "libm", "ld", "libdl", "libpthread"}
        sanitizers = {"libasan", "libubsan", "libtsan"}
        self.assertIn("libc", needed)
        self.assertLessEqual(set(needed), allowed | sanitizers)
        names = subprocess.check_output(["nm", "-Dj", "--defined-only", binary], text=True).split()
        self.assertEqual([name for name in names if not name.startswith("fmi3")], [])
        self.assertIn("fmi3DoStep", names)

    def test_it_carries_the_model_with_its_settings_and_the_licences(self):
        unit = self.export(BALL, "--set", "planes.floor.restitution=0.123")
        self.assertIn("0.123", (unit / "resources/model.yaml").read_text())
        licences = (unit / "documentation/licenses/license.txt").read_text()
        for name in "Apache License", "GNU Lesser General Public License", "LibYAML":
            self.assertIn(name, licences)

    def test_names_stay_text(self):
        model = self.write("odd.yaml", """percuss: 1
title: "<b>\\"&\\x01"
nodes: [{name: 'é"/><Float64 name="&x', mass: 1}]
""")
        root = ElementTree.parse(self.export(model) / "modelDescription.xml").getroot()
        self.assertEqual(root.get("modelName"), '<b>"& ')
        self.assertEqual(root.find("ModelVariables")[1].get("name"),
                         'nodes.é"/><Float64 name="&x.force.x')

    def test_a_file_is_replaced_only_on_request_and_a_model_gives_the_same_bytes(self):
        kept = self.write("kept.fmu", "precious")
        self.assertIn("--overwrite", self.percuss("fmu", BALL, "-o", kept, status=2).stderr)
        self.assertEqual(kept.read_text(), "precious")
        self.percuss("fmu", BALL, "-o", kept, "--overwrite")
        self.percuss("fmu", BALL, "-o", "again.fmu")
        self.assertEqual(kept.read_bytes(), (self.scratch / "again.fmu").read_bytes())

    def test_refusals_name_the_cause_and_write_nothing(self):
        for arguments, status, words in [
                (["-o", "a.fmu", "--set", "host.coupling=motion"], 2, "host.coupling=force"),
                (["-o", "a.fmu", "--set", "contact.solver=rpgs"], 2, "Siconos"),
                (["-o", "a.fmu", "--set", "contact.swaps=[{at: 1, solver: rpgs}]"], 2, "Siconos"),
                (["-o", "missing/a.fmu"], 1, "missing/a.fmu"),
                ([], 2, "-o")]:
            with self.subTest(arguments):
                self.assertIn(words, self.percuss("fmu", BALL, *arguments, status=status).stderr)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_it_says_that_the_host_side_is_left_out(self):
        done = self.percuss("fmu", support.EXAMPLES / "thesis/oscillator.yaml", "-o", "a.fmu")
        self.assertIn("side: host", done.stderr)


if __name__ == "__main__":
    support.main()
