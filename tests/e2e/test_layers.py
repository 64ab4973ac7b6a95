"""The sources keep to the layers of docs/architecture.md."""

import re
import unittest
from collections import defaultdict

from support import ROOT, main

ENGINE = ["base", "model", "solver", "geometry", "contact", "mechanics", "integrators",
          "migration", "coupling", "results"]
MAY_USE = {f"src/{part}": {f"src/{lower}" for lower in ENGINE[:i]} for i, part in enumerate(ENGINE)}
MAY_USE["src/geometry"].remove("src/solver")
MAY_USE["server"] = {*MAY_USE, "proto"}
MAY_USE["client"] = {*MAY_USE, "proto"}
MAY_USE["proto"] = MAY_USE["include"] = set()

FOLDERS = ["include", "src", "proto", "server", "client"]
SEARCHED = [ROOT / "src", ROOT, ROOT / "client", ROOT / "include"]


def files(*patterns):
    return [path for folder in FOLDERS for pattern in patterns
            for path in sorted((ROOT / folder).rglob(pattern))]


def layer_of(path):
    parts = path.resolve().relative_to(ROOT).parts
    return "/".join(parts[:2]) if parts[0] == "src" else parts[0]


def included_by(path):
    """The project's own headers; the system's are found in none of these folders."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text("utf-8"), re.M):
        found = [folder / name for folder in [path.parent, *SEARCHED] if (folder / name).is_file()]
        yield from found[:1]


class Layers(unittest.TestCase):
    def test_includes_point_downward(self):
        uses = [(path, header) for path in files("*.[ch]", "*.cc") for header in included_by(path)]
        self.assertEqual({layer_of(path) for path, _ in uses}, set(MAY_USE))
        self.assertEqual([], [
            f"{path.relative_to(ROOT)} includes {header.relative_to(ROOT)}" for path, header in uses
            if layer_of(header) not in {layer_of(path), "include", *MAY_USE[layer_of(path)]}])

    def test_the_build_reaches_no_folder_above(self):
        above = {"src": "proto|server|client", "proto": "src|server|client", "server": "client"}
        for path in files("CMakeLists.txt", "*.cmake"):
            names = above.get(path.relative_to(ROOT).parts[0])
            if names:
                self.assertNotRegex(path.read_text("utf-8"), rf"/({names})\b", path)

    def test_no_two_headers_define_a_type_of_one_name(self):
        places = defaultdict(list)
        for path in files("*.h"):
            text = path.read_text("utf-8")
            for name in re.findall(r"\b(?:struct|union|enum)\s+(\w+)\s*\{", text):
                places[name].append(str(path.relative_to(ROOT)))
        self.assertIn("pcs_error", places)
        self.assertEqual({}, {name: paths for name, paths in places.items() if len(paths) > 1})


if __name__ == "__main__":
    main()
