percuss: 1
title: Bouncing ball (Fancello, section 5.4.1)
time: {step: 1.0e-3, end: 4}
gravity: [0, 0, -10]
nodes:
  - {name: ball, mass: 1, radius: 0.2, position: [0, 0, 1.001]}
planes:
  - {name: floor, normal: [0, 0, 1], restitution: 0.8}
