# It starts at rest 15 degrees below the horizontal, and meets the hurdle at 45. The paper gives no
# restitution; 0.8 is assumed. Its earlier variant: --set integrator.smooth_constraints=velocity
percuss: 1
title: Bouncing rigid pendulum (Bruls, Acary and Cardona, section 6.1)
time: {step: 1.0e-3, end: 5}
gravity: [0, 0, -10]
integrator: {method: nsga-pva, rho: 0.9, adapt: false}  # the paper's fixed step
bodies:
  - name: bob
    mass: 1
    inertia: [0.1, 0.1, 0.1]
    position: [0.9659258262890683, 0, -0.25881904510252074]
joints:
  - {name: pivot, type: revolute, between: [ground, bob], point: [0, 0, 0], axis: [0, 1, 0]}
nodes:
  - {name: centre, body: bob, offset: [0, 0, 0]}
planes:
  - {name: hurdle, point: [0.7071067811865476, 0, 0], normal: [1, 0, 0], restitution: 0.8}
