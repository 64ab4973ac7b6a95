"""The rotor study's two hosts agree, in both cases at their full length."""

import os
import shutil
import subprocess
import sys
import unittest

from support import BUILD, EXAMPLES, Case, main, read_summary

STUDY = EXAMPLES / "rotor"
HOST = BUILD / "examples" / "rotor-host"
sys.path.insert(0, str(STUDY))


@unittest.skipUnless(shutil.which(os.environ.get("MBDYN") or "mbdyn"),
                     "MBDyn is neither on PATH nor in $MBDYN")
@unittest.skipUnless(HOST.exists(), "SUNDIALS is not installed, so rotor-host is not built")
class TwoHosts(Case):
    def check(self, case):
        """On every blade, each quantity's extremes and its whole history are within 5%."""
        from study import UNITS, difference, read_channels
        runs = []
        for name, program in ("ida", [HOST]), ("mbdyn", [sys.executable, STUDY / "run_mbdyn.py"]):
            output = self.scratch / name
            subprocess.run([*program, STUDY / case, "-o", output], check=True)
            self.assertEqual(read_summary(output)["warnings"], [])
            self.assertTrue((output / "report.html").exists())
            runs.append(read_channels(output))
        self.assertEqual(list(runs[0]), list(runs[1]))
        for quantity in UNITS:
            with self.subTest(quantity):
                self.assertLess(max(difference(*runs, quantity)), 0.05)

    def test_engagement(self):
        self.check("engagement.cfg")

    def test_sailing(self):
        self.check("sailing.cfg")


if __name__ == "__main__":
    main()
