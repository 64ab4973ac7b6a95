# Nodes with a radius and friction, on bodies. Until the checkpoint no friction acts on them: one
# rests and is pushed later, and the other spins in the air and lands later.
percuss: 1
time: {step: 2.0e-3, end: 0.1}
gravity: [0, 0, -9.81]
output: {every: 15, report: false, vtk: true}
host: {coupling: motion}
bodies:
  - {name: resting, mass: 1, inertia: [0.004, 0.004, 0.004], position: [0, 0, 0.1]}
  - {name: flying, mass: 1, inertia: [0.004, 0.004, 0.004], position: [0, 1, 0.19],
     velocity: [1, 0, 0], angular_velocity: [0, 3, 0]}
  - {name: tray, mass: 2, inertia: [0.1, 0.1, 0.1], position: [0, 2, 1], side: host}
nodes:
  - {name: tyre0, body: resting, radius: 0.1}
  - {name: tyre1, body: flying, radius: 0.1}
  - {name: cup, mass: 0.5, position: [0, 2, 1]}
planes:
  - {name: floor, normal: [0, 0, 1], friction: 0.4, nodes: [tyre0, tyre1]}
  - {name: top, body: tray, point: [0, 2, 1], normal: [0, 0, 1], friction: 0.4, nodes: [cup]}
joints:
  - {name: guide, type: prismatic, between: [ground, tray], axis: [0, 0, 1], stiffness: 500}
loads:
  - {body: resting, force: [6, 0, 0], scale: {ramp: {start: 0.11, end: 0.13, from: 0, to: 1}}}
