# It starts 30 degrees below the horizontal, at 10 rad/s.
percuss: 1
title: Pendulum with constraints at all three levels (Bruls, Acary and Cardona, section 5)
time: {step: 2.0e-3, end: 1}
gravity: [0, 0, -10]
integrator: {method: nsga-pva, rho: 0.9, tolerance: 1.0e-14, adapt: false}  # the paper's fixed step
bodies:
  - name: bob
    mass: 1
    inertia: [0.1, 0.1, 0.1]
    position: [0.8660254037844387, 0, -0.5]
    velocity: [-5, 0, -8.660254037844387]
    angular_velocity: [0, 10, 0]
joints:
  - {name: pivot, type: revolute, between: [ground, bob], point: [0, 0, 0], axis: [0, 1, 0]}
nodes:
  - {name: centre, body: bob, offset: [0, 0, 0]}
