# For an external host: one puck slides on the floor, one on a lift, and one is about to land.
percuss: 1
time: {step: 2.0e-3, end: 0.2}
gravity: [0, 0, -9.81]
output: {every: 15, report: false}
frames: [{name: lift, position: [0, 1, 0], velocity: [0, 0, 0.1]}]
nodes:
  - {name: slider, mass: 1, position: [0, 0, 0], velocity: [1, 0, 0]}
  - {name: rider, mass: 1, position: [0, 1, 0], velocity: [1, 0, 0.1]}
  - {name: faller, mass: 1, position: [0, 2, 0.11]}
planes:
  - {name: floor, normal: [0, 0, 1], friction: 0.3, restitution: 0.5, nodes: [slider, faller]}
  - {name: deck, frame: lift, point: [0, 1, 0], normal: [0, 0, 1], friction: 0.2, nodes: [rider]}
