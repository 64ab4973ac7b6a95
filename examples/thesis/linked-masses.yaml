# The thesis gives neither the spring's anchor nor its damping. Here the spring is undamped and slack
# at the start, and the lower sphere starts 0.5 m above the floor.
percuss: 1
title: Two linked masses on a spring (Fancello, section 3.2.3)
time: {step: 1.0e-3, end: 3}
gravity: [0, 0, -9.81]
integrator: {adapt: false}  # the thesis's fixed step
nodes:
  - {name: upper, mass: 0.5, position: [0, 0, 0.8], side: host}
  - {name: lower, mass: 0.5, radius: 0.1, position: [0, 0, 0.6]}
planes:
  - {name: floor, normal: [0, 0, 1], restitution: 0.8}
springs:
  - {name: spring, between: [{point: [0, 0, 2]}, upper], stiffness: 10}
rods:
  - {name: link, between: [upper, lower]}
