"""Lists the skipped tests in CTest's JUnit file, with the reasons that they printed."""

import re
import sys
from collections import Counter
from xml.etree import ElementTree

# How unittest reports a skip, of one test or of many in a file that still passes.
UNITTEST_SKIP = re.compile(r"""\.\.\. skipped (['"])(.*)\1$""", re.MULTILINE)


def reasons(case: ElementTree.Element) -> list[str]:
    output = case.findtext("system-out") or ""
    counts = Counter(reason for _, reason in UNITTEST_SKIP.findall(output))
    if counts:
        return [f"{reason} ({count} skipped)" for reason, count in counts.items()]
    if case.find("skipped") is not None:
        return output.strip().splitlines()[-1:] or ["it gave no reason"]
    return []


def main(path: str) -> None:
    lines = [f"  {case.get('name')}: {reason}"
             for case in ElementTree.parse(path).iter("testcase") for reason in reasons(case)]
    print("\n".join(["Skipped:", *lines]) if lines else "No test was skipped.")


if __name__ == "__main__":
    main(sys.argv[1])
