# 200 elements with lumped masses: E A = 900 N, 1 kg/m, 10 m. Only its end meets the wall.
percuss: 1
title: Elastic bar against a wall (Bruls, Acary and Cardona, section 6.3)
time: {step: 2.0e-3, end: 1.6}
integrator: {method: nsga-pva, rho: 0.8, adapt: false}  # the paper's fixed step
nodes:
  - {name: n0, mass: 0.025, position: [5, 0, 0], velocity: [-10, 0, 0]}
  - repeat: 199
    name: "n{i+1}"
    mass: 0.05
    position: [5.05, 0, 0]
    shift: [0.05, 0, 0]
    velocity: [-10, 0, 0]
  - {name: n200, mass: 0.025, position: [15, 0, 0], velocity: [-10, 0, 0]}
springs:
  - {repeat: 200, between: ["n{i}", "n{i+1}"], stiffness: 18000}
planes:
  - {name: wall, normal: [1, 0, 0], nodes: [n0]}
