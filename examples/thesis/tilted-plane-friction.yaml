percuss: 1
title: Ball on a tilted plane with friction (Fancello, section 7.2.1)
time: {step: 1.0e-3, end: 5}
gravity: [0, 0, -9.81]
integrator: {adapt: false}  # the thesis's fixed step
contact: {cone: faceted, facets: 16}
nodes:
  - {name: ball, mass: 1, radius: 0.1, position: [0, 0, 1]}
planes:
  - name: slope
    normal: [0.04997916927067833, 0, 0.9987502603949663]  # tilted by 0.05 rad
    restitution: 0.8
    friction: 0.02
