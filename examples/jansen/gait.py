#!/usr/bin/python3
"""Prints the gait over the crank's last whole turn, for each folder of a walker's results."""

import argparse
import csv
import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

GAUGE_TIME = 0.02  # s. An impact's force grows as the step shrinks, so peaks are of means over this
STANCE_HEIGHT = 1e-3  # m. A foot that rattles below this has not been lifted
SLIP_SPEED = 1e-2  # m/s. Slower sliding has no clear direction


def read_table(path: Path) -> dict[str, list[str]]:
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {name: list(column) for name, column in zip(header, zip(*rows))}


def numbers(table: dict[str, list[str]], *names: str) -> Array:
    """A row for each time, and a column for each name."""
    return np.array([table[name] for name in names], dtype=float).T


@dataclass
class Turn:
    """Histories, with a row for each time. Those of the feet then have a row for each foot."""

    t: Array
    angle: Array  # of the crank, rad
    torque: Array  # on the crank, N m
    chassis: Array  # m
    feet: Array  # m
    velocities: Array  # of the feet, m/s
    forces: Array  # of the ground on the feet, N
    slipping: NDArray[np.bool_]

    def gauged(self, history: Array) -> Array:
        """The running mean over GAUGE_TIME."""
        count = max(1, round(GAUGE_TIME / (self.t[1] - self.t[0])))
        return np.convolve(np.pad(history, (count - 1, 0), "edge"), np.ones(count) / count, "valid")

    @property
    def distance(self) -> float:
        turns = abs(self.angle[-1] - self.angle[0]) / math.tau
        return float(abs(self.chassis[-1, 0] - self.chassis[0, 0]) / turns)

    @property
    def duty(self) -> float:
        return float(np.mean(self.feet[1:, :, 2] < STANCE_HEIGHT))

    @property
    def paths(self) -> Array:
        """Of the feet, from the chassis's centre."""
        return self.feet - self.chassis[:, np.newaxis]

    @property
    def mean_reaction(self) -> float:
        return float(self.forces[1:, :, 2].sum(axis=1).mean())

    @property
    def sliding(self) -> NDArray[np.bool_]:
        speeds = np.linalg.norm(self.velocities[..., :2], axis=2)
        return np.logical_and(self.slipping, speeds > SLIP_SPEED).astype(bool)

    @property
    def side_shares(self) -> Array:
        """At each instant of a foot's sliding: friction across its path, over that along it."""
        (fx, fy, _), (vx, vy, _) = self.forces[self.sliding].T, self.velocities[self.sliding].T
        return np.array(abs((fx * vy - fy * vx) / (fx * vx + fy * vy)))


def read_crank(results: Path, t: Array) -> tuple[Array, Array]:
    """Its angle and torque."""
    if not (results / "mbdyn.jnt").exists():
        crank = numbers(read_table(results / "joints.csv"), "crank.coordinate", "crank.effort")
        return crank[:, 0], crank[:, 1]
    moment, speed = np.loadtxt(results / "mbdyn.jnt", usecols=(6, 16))[:len(t)].T
    return np.concatenate([[0], np.cumsum((speed[1:] + speed[:-1]) / 2 * np.diff(t))]), moment


def last_turn(results: Path) -> Turn:
    nodes, contacts = read_table(results / "nodes.csv"), read_table(results / "contacts.csv")
    t = numbers(nodes, "t")[:, 0]
    angle, torque = read_crank(results, t)
    to_go = abs(angle[-1] - angle)
    if to_go[0] < math.tau:
        raise ValueError(f"{results}: the crank has not made a whole turn")
    rows = slice(int(np.argmin(abs(to_go - math.tau))), None)

    holder = nodes if "chassis.x" in nodes else read_table(results / "bodies.csv")
    chassis = numbers(holder, "chassis.x", "chassis.y", "chassis.z")
    names = dict.fromkeys(contacts["node"])
    shape = (len(t), len(names), 3)
    feet, velocities = (
        numbers(nodes, *(f"{name}.{kind}{axis}" for name in names for axis in "xyz")).reshape(shape)
        for kind in ("", "v"))
    impulses = numbers(contacts, "impulse_x", "impulse_y", "impulse_z").reshape(shape)
    forces = impulses / np.diff(t, prepend=-1).reshape(-1, 1, 1)
    slipping = (np.array(contacts["state"]) == "slip").reshape(shape[:2])
    return Turn(t[rows], angle[rows], torque[rows], chassis[rows], feet[rows], velocities[rows],
                forces[rows], slipping[rows])


def print_table(rows: list[dict[str, str]]) -> None:
    for cells in [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]:
        print("| " + " | ".join(cells) + " |")


def describe(name: str, turn: Turn) -> dict[str, str]:
    stride, _, lift = np.ptp(turn.paths, axis=0).mean(axis=0)
    peak = max(turn.gauged(foot).max() for foot in turn.forces[:, :, 2].T)
    torque = turn.gauged(turn.torque)
    return {"run": name, "distance a turn": f"{turn.distance:.3f} m",
            "duty cycle": f"{turn.duty:.1%}", "foot path": f"{stride:.3f} × {lift:.3f} m",
            "mean reaction": f"{turn.mean_reaction:.1f} N", "peak on a foot": f"{peak:.0f} N",
            "mean torque": f"{turn.torque[1:].mean():.2f} N m",
            "torque": f"{torque.min():.0f} to {torque.max():.0f} N m"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    try:
        print_table([describe(path.name, last_turn(path)) for path in parser.parse_args().results])
    except (OSError, ValueError) as failure:
        sys.exit(f"gait.py: {failure}")
    except KeyError as column:
        sys.exit(f"gait.py: these are not a walker's results: there is no column {column}")


if __name__ == "__main__":
    main()
