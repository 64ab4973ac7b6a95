percuss: 1
title: Point mass that slides up a 15 degree slope and sticks (Galvez et al., section 5.1)
time: {step: 1.0e-3, end: 2}
gravity: [0, 0, -9.81]
integrator: {method: nsga, rho: 0.8, adapt: false}  # the paper's fixed step
contact: {cone: exact}
nodes:
  - {name: mass, mass: 1, velocity: [1.9318516525781366, 0, 0.5176380902050415]}  # 2 m/s
planes:
  - {name: slope, normal: [-0.25881904510252074, 0, 0.9659258262890683], friction: 0.3}
