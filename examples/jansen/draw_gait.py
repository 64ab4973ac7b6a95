#!/usr/bin/python3
"""Draws the README's picture, from the runs of `experiments.py hosts` and `cones`."""

import argparse
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt  # type: ignore[import]
import numpy as np

from gait import STANCE_HEIGHT, Array, Turn, last_turn

BLUE, ORANGE = "#1f6fb2", "#e08a1e"
HOSTS: dict[str, dict[str, Any]] = {
    "bundled": {"color": BLUE, "linewidth": 2, "label": "bundled host"},
    "mbdyn": {"color": "k", "linestyle": "--", "linewidth": 0.8, "label": "MBDyn"}}
CONES = {"exact": ("exact cone", BLUE), "16-facets-askew": ("16 facets", ORANGE)}


def degrees(turn: Turn) -> Array:
    return np.array(np.degrees(abs(turn.angle - turn.angle[0])))


def draw_paths(plot: Any, turn: Turn) -> None:
    starts = {tuple(np.round(path[0, ::2], 2)): foot
              for foot, path in enumerate(turn.paths.transpose(1, 0, 2))}
    for foot in starts.values():
        x, _, z = turn.paths[:, foot].T
        down = np.where(turn.feet[:, foot, 2] < STANCE_HEIGHT, z, np.nan)
        plot.plot(x, z, color=BLUE, linewidth=1)
        plot.plot(x, down, color=ORANGE, linewidth=3, zorder=3)
    plot.set(title="Foot paths from the chassis; orange on the ground", xlabel="x [m]",
             ylabel="z [m]")
    plot.set_aspect("equal", adjustable="datalim")


def draw(results: Path, picture: Path) -> None:
    figure, ((paths, reaction), (side, torque)) = plt.subplots(2, 2, figsize=(10, 5.6),
                                                               layout="constrained")
    draw_paths(paths, last_turn(results / "bundled"))
    for name, style in HOSTS.items():
        if (results / name).exists():
            turn = last_turn(results / name)
            reaction.plot(degrees(turn), turn.gauged(turn.forces[:, :, 2].sum(axis=1)), **style)
            torque.plot(degrees(turn), turn.gauged(turn.torque), **style)
    for name, (label, colour) in CONES.items():
        turn = last_turn(results / name)
        side.plot(degrees(turn)[turn.sliding.nonzero()[0]], 100 * turn.side_shares, ".",
                  markersize=3, color=colour, label=label)
    reaction.set(title="Vertical reaction of the ground", ylabel="force [N]")
    torque.set(title="Crank torque", ylabel="torque [N m]")
    side.set(title="Side force on a sliding foot", ylabel="share of its friction [%]")
    for plot in reaction, torque, side:
        plot.set(xlabel="crank angle [°]", xlim=(0, 360), xticks=range(0, 361, 90))
        plot.grid(color="0.9")
    reaction.legend()
    side.legend(markerscale=3)
    figure.savefig(picture, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that holds the runs' folders")
    parser.add_argument("picture", type=Path)
    given = parser.parse_args()
    try:
        draw(given.results, given.picture)
    except (OSError, ValueError) as failure:
        sys.exit(f"draw_gait.py: {failure}")


if __name__ == "__main__":
    main()
