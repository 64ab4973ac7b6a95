#!/usr/bin/python3
"""Stands in for MBDyn: free balls under gravity, behind MBDyn's socket protocol.

A ball turns about one fixed axis at most, and only its centre may take a force if it does.
Its deck is a JSON object; see DEFAULTS. `fault` names a way to misbehave at step `at`.
"""

import json
import os
import re
import signal
import socket
import struct
import sys
import time

DEFAULTS = {"nodes": {"1": [0, 0, 1.2]}, "velocity": [0, 0, 0], "mass": 1, "gravity": 9.81,
            "inertia": 0.004, "sideways": 0,
            "step": 1e-3, "steps": 1000, "rho": 0.6, "lists_steps": True, "fault": None, "at": 0}


class Coordinate:
    """One coordinate under the two-step formula, after a trapezoidal first step."""

    def __init__(self, q, v, a):
        self.now = self.old = self.trial = (q, v, a)

    def attempt(self, a, h, rho, first):
        b0 = 2 / (4 - (1 - rho) ** 2)
        beta, b1, b2 = b0 * (1 + rho) ** 2 - 1, 2 * rho * b0, rho * rho * b0
        if first:
            beta, b0, b1, b2 = 0, 0.5, 0.5, 0
        (q, v, a1), (q2, v2, a2) = self.now, self.old
        v_new = v + beta * (v2 - v) + h * (b0 * a + b1 * a1 + b2 * a2)
        self.trial = (q + beta * (q2 - q) + h * (b0 * v_new + b1 * v + b2 * v2), v_new, a)

    def accept(self):
        self.old, self.now = self.now, self.trial


class Host:
    def __init__(self, deck):
        self.deck = deck
        self.weight = [deck["sideways"], 0, -deck["gravity"], 0, 0, 0]
        self.nodes = {label: [Coordinate(*start) for start in
                              zip(position + [0] * 3, deck["velocity"] + [0] * 3, self.weight)]
                      for label, position in deck["nodes"].items()}
        with open(os.environ["PERCUSS_ELEMENTS"]) as file:
            element = file.read()
        self.points = [(label, [float(x) for x in offset]) for label, *offset in re.findall(
            r"(\d+), offset, ([^,]+), ([^,]+), ([^,;]+)", element)]
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(re.search(r'path, "(.*?)"', element)[1])
            listener.listen()
            self.peer = listener.accept()[0]
        assert self.peer.recv(9, socket.MSG_WAITALL) == struct.pack(
            "=BII", 7, 0x102, len(self.points))
        self.peer.sendall(b"\x08")

    def exchange(self):
        """Sends the trial motion; returns the answer's code and each node's acceleration."""
        q = [c.trial[0] + r for label, at in self.points for c, r in zip(self.nodes[label], at)]
        v = [c.trial[1] for label, _ in self.points for c in self.nodes[label][:3]]
        turn, spin = ([c.trial[k] for label, _ in self.points for c in self.nodes[label][3:]]
                      for k in (0, 1))
        self.peer.sendall(b"\x02")
        self.peer.sendall(struct.pack(f"={4 * len(q)}d", *q, *turn, *v, *spin))
        code = self.peer.recv(1)
        if code not in (b"\x02", b"\x06"):
            sys.exit(0)
        forces = struct.unpack(f"={2 * len(q)}d", self.peer.recv(16 * len(q), socket.MSG_WAITALL))
        result = {label: list(self.weight) for label in self.nodes}
        for i, force in enumerate(forces[:len(q)]):
            result[self.points[i // 3][0]][i % 3] += force / self.deck["mass"]
            result[self.points[i // 3][0]][3 + i % 3] += forces[len(q) + i] / self.deck["inertia"]
        return code, result

    def step(self, first):
        code, result = None, {k: [c.now[2] for c in node] for k, node in self.nodes.items()}
        while True:
            for label, node in self.nodes.items():
                for c, a in zip(node, result[label]):
                    c.attempt(a, self.deck["step"], self.deck["rho"], first)
            if code == b"\x06":
                break
            code, result = self.exchange()
        for node in self.nodes.values():
            for c in node:
                c.accept()

    def misbehave(self, fault):
        if fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "fail":
            self.peer.sendall(b"\x05")
            sys.exit("Max iterations number 10 has been reached during Step=7")
        if fault == "garbage":
            self.peer.sendall(b"\x63" * 4096)
        if fault == "diverge":
            self.peer.sendall(b"\x02" + b"\xff" * 96 * len(self.points))
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        print("hanging", flush=True)
        time.sleep(600)


def main():
    with open(sys.argv[sys.argv.index("-f") + 1]) as file:
        deck = {**DEFAULTS, **json.load(file)}
    output = sys.argv[sys.argv.index("-o") + 1]
    with open(output + ".pid", "w") as file:
        file.write(str(os.getpid()))
    print("Reading Structural(1)", flush=True)
    if deck["fault"] == "syntax":
        sys.exit("semicolon expected at line 12")
    steps = open(output + ".out" if deck["lists_steps"] else os.devnull, "w", buffering=1)
    if deck["fault"] == "uncoupled":
        steps.write("Step 0 0 0 0 0 0 0 1\n")
        time.sleep(600)
    host = Host(deck)
    if deck["gravity"]:  # as in MBDyn, derivatives that need no iteration make no exchange
        host.exchange()
    steps.write("Step 0 0 0 0 0 0 0 1\n")
    for step in range(1, deck["steps"] + 1):
        if step == deck["at"]:
            host.misbehave(deck["fault"])
        host.step(step == 1)
        steps.write(f"Step {step} {step * deck['step']} {deck['step']} 1 0 0 0 1\n")
    host.peer.sendall(b"\x05")


if __name__ == "__main__":
    main()
