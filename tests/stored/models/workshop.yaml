# A little of everything, with most contacts loaded from the start.
percuss: 1
time: {step: 2.0e-3, end: 0.1}
gravity: [0, 0, -9.81]
output: {every: 15, report: false}
contact: {swaps: [{at: 0.05, solver: newton}, {at: 0.15, solver: auto}], cone: exact}
frames:
  - {name: lift, position: [0, 6, 0], velocity: [0.2, 0, 0.1]}
bodies:
  - {name: crank, mass: 1, inertia: [0.02, 0.02, 0.01], position: [0, 0, 1.15]}
  - {name: coupler, mass: 1, inertia: [0.01, 0.09, 0.09], position: [0.5, 0, 1.3]}
  - {name: rocker, mass: 1, inertia: [0.03, 0.03, 0.01], position: [1, 0, 1]}
  - {name: sled, mass: 2, inertia: [0.1, 0.2, 0.25], position: [0, 2, 0.1], velocity: [1.5, 0, 0]}
  - {name: arm, mass: 1, inertia: [0.01, 0.1, 0.1], position: [0.5, 8, 2], side: host}
nodes:
  - {name: runner0, body: sled, offset: [0.4, 0, -0.1]}
  - {name: runner1, body: sled, offset: [-0.3, 0.3, -0.1]}
  - {name: runner2, body: sled, offset: [-0.3, -0.3, -0.1]}
  - {name: bob, mass: 1, position: [0.6, 3, 1.2]}
  - {name: bead, mass: 1, position: [0, 4, 1], velocity: [1, 0, -1]}
  - {name: cushioned, mass: 1, position: [0, 5, 0], velocity: [0.5, 0, -0.3]}
  - {name: rider, mass: 1, position: [0, 6, 0], velocity: [1, 0, 0.1]}
  - {name: under, mass: 1, radius: 0.1, position: [0, 7, 0.1]}
  - {name: over, mass: 1, radius: 0.1, position: [0, 7, 0.3]}
  - {name: puck, mass: 1, position: [0, 9, 0], velocity: [1, 0.5, 0]}
  - {name: cornered, mass: 1, position: [0, 10, 0], velocity: [0, 1, 0]}
  - {name: dropped, mass: 1, position: [0, 11, 0.11]}
  - {name: lower, mass: 1, position: [0, 12, 0]}
  - {name: upper, mass: 1, position: [0, 12, 1], velocity: [0, 0, -0.5], side: host}
  - {name: shaken, mass: 1, position: [0, 13, 0]}
planes:
  - {name: floor, normal: [0, 0, 1], friction: 0.3, restitution: 0.5,
     nodes: [runner0, runner1, runner2, under, puck, dropped, lower]}
  - {name: left, point: [0, 10, 0], normal: [1, 0, 2], friction: 0.1, nodes: [cornered]}
  - {name: right, point: [0, 10, 0], normal: [-1, 0, 2], friction: 0.1, nodes: [cornered]}
  - {name: cushion, normal: [0, 0, 1], friction: 0.1, restitution: 0.5, nodes: [cushioned],
     penalty: {law: hunt-crossley, stiffness: 2000}}
  - {name: deck, frame: lift, point: [0, 6, 0], normal: [0, 0, 1], friction: 0.3, nodes: [rider]}
  - {name: belt, normal: [0, 0, 1], friction: 0.3, nodes: [shaken],
     motion: {translation: {direction: [1, 0, 0], speed: 1}}}
spheres: {friction: 0.2}
springs:
  - {between: [lower, upper], stiffness: 200, damping: 1}
rods:
  - {between: [{point: [0, 3, 2]}, bob]}
joints:
  - {name: motor, type: revolute, between: [ground, crank], point: [0, 0, 1], axis: [0, 1, 0],
     drive: {speed: {polynomial: [0, 20]}}}
  - {name: pin, type: spherical, between: [crank, coupler], point: [0, 0, 1.3]}
  - {name: wrist, type: spherical, between: [coupler, rocker], point: [1, 0, 1.3]}
  - {name: pivot, type: revolute, between: [ground, rocker], point: [1, 0, 0.7], axis: [0, 1, 0]}
  - {name: shoulder, type: revolute, between: [ground, arm], point: [0, 8, 2], axis: [0, 1, 0]}
tracks:
  - {node: bead, points: [[-1, 4, 1.2], [-0.1, 4, 1.1], [1, 4, 0]]}
