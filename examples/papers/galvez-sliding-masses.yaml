percuss: 1
title: 21 masses and springs that slide on a rough floor (Galvez et al., section 5.3)
time: {step: 1.0e-3, end: 1.5}
gravity: [0, 0, -9.81]
integrator: {method: nsga, rho: 0.8, adapt: false}  # the paper's fixed step
contact: {cone: exact}
nodes:
  - {repeat: 21, name: "m{i}", mass: 0.0025, position: [0, 0, 0], shift: [0.05, 0, 0]}
springs:
  - {repeat: 20, between: ["m{i}", "m{i+1}"], stiffness: 20}
planes:
  - {name: floor, normal: [0, 0, 1], friction: 0.3}
loads:
  - {node: m0, force: [0.4, 0, 0], scale: {table: [[0.1, 1], [0.1, 0]]}}
