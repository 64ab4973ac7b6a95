# The lower mass of oscillator.mbd. Its initial motion and the steps come from MBDyn.
percuss: 1
title: The two-mass oscillator, with MBDyn's module
gravity: [0, 0, -10]
nodes:
  - {name: lower, mass: 1, radius: 0.2}
planes:
  - {name: floor, point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8}
