# The first mass is the server's, and the other 99 are the host's. A wave crosses the chain in 1 s,
# so the chain stays on the wall for about 2 s. The thesis gives no spacing; 0.5 m is assumed.
percuss: 1
title: Chain of 100 masses against a wall (Fancello, section 5.4.3)
time: {step: 1.0e-3, end: 3}
integrator: {method: moreau-jean, theta: 0.5, rho: 0.82, adapt: false}  # the thesis's fixed step
host: {coupling: force, method: multistep, rho: 0.82}
output: {every: 5}
nodes:
  - {name: m0, mass: 1, radius: 0.2, position: [0.3, 0, 0], velocity: [-1, 0, 0]}
  - repeat: 99
    name: "m{i+1}"
    mass: 1
    position: [0.8, 0, 0]
    shift: [0.5, 0, 0]
    velocity: [-1, 0, 0]
    side: host
planes:
  - {name: wall, normal: [1, 0, 0], restitution: 0.8}
springs:
  - {repeat: 99, between: ["m{i}", "m{i+1}"], stiffness: 1.0e+4}
