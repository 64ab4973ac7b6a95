"""What the rotor study's scripts share: finding the programs, and measuring results."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Channels = dict[str, Array]

HERE = Path(__file__).resolve().parent
BLADES = (1, 2, 3, 4)
RADII = ("LAG_HINGE", "FLAP_HINGE", "CUFF_END", "CUTOUT", "RADIUS")
UNITS = {"flap_angle": "deg", "tip_deflection": "m", "stop_load": "N m", "root_moment": "N m"}


@contextmanager
def failures_as_exit_status() -> Iterator[None]:
    try:
        yield
    except subprocess.CalledProcessError as failure:  # the program has said why
        sys.exit(failure.returncode)
    except (OSError, ValueError) as failure:
        print(f"{Path(sys.argv[0]).name}: {failure}", file=sys.stderr)
        sys.exit(2)


def find_program(name: str) -> Path:
    """A program in the build folder: $PERCUSS_BUILD, else the checkout's, else ./build."""
    given = os.environ.get("PERCUSS_BUILD")
    for build in [Path(given)] if given else [HERE.parent.parent / "build", Path("build")]:
        if (build / name).is_file():
            return build / name
    raise FileNotFoundError(f"{name} is not built; set PERCUSS_BUILD to the build folder")


def read_figures(case: Path, overrides: list[str]) -> dict[str, float]:
    lines = [(f"{path}: line {number}", line, path != case)
             for path in (case.parent / "rotor.cfg", case)
             for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)]
    figures: dict[str, float] = {}
    for place, line, may_define in lines + [(word, word, False) for word in overrides]:
        name, equals, value = (part.strip() for part in line.partition("#")[0].partition("="))
        if not name and not equals:
            continue
        if name not in figures and not may_define:
            raise ValueError(f"{place}: no figure is named {name}")
        try:
            figures[name] = float(value)
        except ValueError:
            raise ValueError(f"{place}: expected NAME = NUMBER") from None
    radii = [figures.get(name, 0) for name in RADII]
    if radii != sorted(radii):
        raise ValueError(f"{', '.join(RADII)} must rise in turn")
    return figures


def read_channels(results: Path) -> Channels:
    with open(results / "channels.csv", encoding="utf-8") as file:
        names = file.readline().strip().split(",")
        return dict(zip(names, np.loadtxt(file, delimiter=",").T))


def recorded(channels: Channels, quantity: str) -> Array:
    """A row for each blade."""
    return np.array([channels[f"{quantity}{blade} [{UNITS[quantity]}]"] for blade in BLADES])


def history(channels: Channels, quantity: str, times: Array) -> Array:
    return np.array([np.interp(times, channels["t"], row) for row in recorded(channels, quantity)])


def difference(channels: Channels, reference: Channels, quantity: str) -> tuple[float, float]:
    """How far two runs are apart, as fractions, for the blade on which they are furthest apart.

    The first is in the least and the greatest value, over the reference's largest magnitude. The
    second is in the whole history: its root mean square, over that of the reference."""
    times = min(channels["t"], reference["t"], key=len)
    ours, theirs = history(channels, quantity, times), history(reference, quantity, times)
    peaks = np.maximum(abs(ours.max(1) - theirs.max(1)), abs(ours.min(1) - theirs.min(1)))
    whole = np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)
    return float(max(peaks / abs(theirs).max(1))), float(max(whole))


def print_ranges(channels: Channels) -> None:
    for quantity, unit in UNITS.items():
        rows = recorded(channels, quantity)
        print(f"{quantity:15} {rows.min():10.5g} to {rows.max():10.5g} {unit}")
