percuss: 1
title: Ball on a plane tilted by 0.05 rad (Fancello, section 3.2.2)
time: {step: 1.0e-3, end: 5}
gravity: [0, 0, -9.81]
integrator: {adapt: false}  # the thesis's fixed step
nodes:
  - {name: ball, mass: 1, radius: 0.1, position: [0, 0, 1]}
planes:
  - {name: slope, normal: [0.04997916927067833, 0, 0.9987502603949663], restitution: 0.8}
