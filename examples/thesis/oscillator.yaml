# The server owns the lower mass and its contact. The host owns the upper mass and the spring.
# Section 4.4 of the thesis has the same model with a spring of 1e3 N/m.
percuss: 1
title: Two-mass oscillator (Fancello, section 5.4.2)
time: {step: 1.0e-3, end: 3}
gravity: [0, 0, -10]
integrator: {method: moreau-jean, theta: 0.5, rho: 0.82, adapt: false}  # the thesis's fixed step
host: {coupling: force, method: multistep, rho: 0.82}
nodes:
  - {name: lower, mass: 1, radius: 0.2, position: [0, 0, 1.001]}
  - {name: upper, mass: 1, position: [0, 0, 2.001], side: host}
planes:
  - {name: floor, normal: [0, 0, 1], restitution: 0.8}
springs:
  - {name: spring, between: [lower, upper], stiffness: 1.0e+4}
