percuss: 1
title: Pendulum that strikes a plate on springs (Galvez et al., section 5.5)
time: {step: 1.0e-3, end: 5}
gravity: [0, 0, -9.81]
integrator: {method: nsga, rho: 0.8, adapt: false}  # the paper's fixed step
contact: {cone: exact}
bodies:
  - {name: plate, mass: 0.2, inertia: [0.8333333333, 0.8333333333, 0.8333333333]}
  - name: bob
    mass: 5
    inertia: [8.45, 8.45, 8.45]
    position: [0, 1.3, 1]
    velocity: [-1.95, 0, 0]
    angular_velocity: [0, 0, 1.5]
joints:
  - {name: gimbal, type: spherical, between: [ground, plate]}
  - {name: pivot, type: spherical, between: [ground, bob], point: [0, 0, 1]}
springs:  # one under each corner
  - &corners
    repeat: 2
    shift: [5, 0, 0]
    between: [{point: [-2.5, -2.5, -0.2]}, {body: plate, point: [-2.5, -2.5, 0]}]
    stiffness: 100
    damping: 1
  - <<: *corners
    between: [{point: [-2.5, 2.5, -0.2]}, {body: plate, point: [-2.5, 2.5, 0]}]
nodes:
  - {name: tip, body: bob, offset: [0, 0, 0]}
planes:
  - {name: face, body: plate, normal: [0, 0, 1], friction: 0.3}
