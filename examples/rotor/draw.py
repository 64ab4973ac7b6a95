#!/usr/bin/python3
"""Draws the README's picture from the results of both cases, and MBDyn's where they exist."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt  # type: ignore[import]

from study import UNITS, failures_as_exit_status, read_channels, recorded

CASES = {"engagement": "Engagement and disengagement, 0 to 28 rad/s",
         "sailing": "Blade sailing: parked in a gust of 30 m/s"}
LABELS = {"flap_angle": ("flap angle [°]", 1), "tip_deflection": ("tip deflection [m]", 1),
          "stop_load": ("stop load [kN m]", 1e-3), "root_moment": ("root moment [kN m]", 1e-3)}
SHOWN = {"engagement": {1: "#1f6fb2"}, "sailing": {1: "#1f6fb2", 3: "#e08a1e"}}  # blade: colour


def draw(results: Path, picture: Path) -> None:
    figure, grid = plt.subplots(len(UNITS), len(CASES), sharex="col", figsize=(10, 7),
                                layout="constrained")
    for plots, (case, title) in zip(grid.T, CASES.items()):
        ida = read_channels(results / case)
        other = results / f"{case}-mbdyn"
        mbdyn = read_channels(other) if other.exists() else {}
        for plot, (quantity, (label, scale)) in zip(plots, LABELS.items()):
            for blade, colour in SHOWN[case].items():
                plot.plot(ida["t"], scale * recorded(ida, quantity)[blade - 1], color=colour,
                          linewidth=2, label=f"blade {blade}, IDA")
            for blade in SHOWN[case] if mbdyn else ():
                plot.plot(mbdyn["t"], scale * recorded(mbdyn, quantity)[blade - 1], "k--",
                          linewidth=0.7, label="MBDyn" if blade == 1 else None)
            plot.set_ylabel(label)
            plot.margins(x=0)
            plot.grid(color="0.9")
        plots[0].set_title(title)
        plots[-1].set_xlabel("time [s]")
    grid[0, -1].legend(loc="upper right")
    figure.align_ylabels()
    figure.savefig(picture, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that holds the runs' folders")
    parser.add_argument("picture", type=Path)
    given = parser.parse_args()
    with failures_as_exit_status():
        draw(given.results, given.picture)


if __name__ == "__main__":
    main()
