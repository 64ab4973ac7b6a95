# Made by make_walker.py; README.md describes the machine.
percuss: 1
title: Jansen's walker
time: {step: 1.0e-3, end: 4.35}  # the start, then two turns of the crank
gravity: [0, 0, -9.81]
contact: {cone: exact}
host: {coupling: motion, method: constant-force}
integrator: {project: true}  # for --monolithic
planes:
  - {name: floor, normal: [0, 0, 1], restitution: 0.8, friction: 1.2}
joints:
  - name: crank
    type: revolute
    between: [chassis, crankshaft]
    axis: [0, -1, 0]
    drive: {speed: {ramp: {start: 0.05, end: 0.35, to: 3.141592653589793}}}  # rad/s
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_pivot",
     type: revolute, between: [chassis, "outer_aft{i}_hip"], axis: [0, -1, 0],
     point: [-0.38, -0.45, 0.839669329261]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_guide",
     type: planar, between: [chassis, "outer_aft{i}_foot"], axis: [0, -1, 0],
     point: [-0.269521070316, -0.45, 0.46251762756]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_pivot",
     type: revolute, between: [chassis, "outer_fore{i}_hip"], axis: [0, -1, 0],
     point: [0.38, -0.45, 0.839669329261]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_guide",
     type: planar, between: [chassis, "outer_fore{i}_foot"], axis: [0, -1, 0],
     point: [0.653150689233, -0.45, 0.557113669309]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_pivot",
     type: revolute, between: [chassis, "inner_aft{i}_hip"], axis: [0, -1, 0],
     point: [-0.38, -0.15, 0.839669329261]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_guide",
     type: planar, between: [chassis, "inner_aft{i}_foot"], axis: [0, -1, 0],
     point: [-0.653150689233, -0.15, 0.557113669309]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_pivot",
     type: revolute, between: [chassis, "inner_fore{i}_hip"], axis: [0, -1, 0],
     point: [0.38, -0.15, 0.839669329261]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_guide",
     type: planar, between: [chassis, "inner_fore{i}_foot"], axis: [0, -1, 0],
     point: [0.269521070316, -0.15, 0.46251762756]}
bodies:
  - {name: chassis, side: host, mass: 10, position: [0, 0, 0.917669329261],
     inertia: [1, 0.6, 1.5]}
  - {name: crankshaft, side: host, mass: 1, position: [0, 0, 0.917669329261],
     inertia: [0.08, 0.01, 0.08]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_hip",
     side: host, mass: 0.5, position: [-0.456026334927, -0.45, 1.0230535548],
     inertia: [0.008, 0.015, 0.008]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_foot",
     side: host, mass: 0.7, position: [-0.431275869395, -0.45, 0.261875632027],
     inertia: [[0.0311874148, 0, -2.38388693e-05], [0, 0.0391874444, 0], [-2.38388693e-05, 0, 0.00800002962]]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_hip",
     side: host, mass: 0.5, position: [0.561770020546, -0.45, 0.919478084473],
     inertia: [0.008, 0.015, 0.008]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_foot",
     side: host, mass: 0.7, position: [0.562572857631, -0.45, 0.315830678157],
     inertia: [[0.0169777023, 0, -0.00841022393], [0, 0.0391874444, 0], [-0.00841022393, 0, 0.0222097421]]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_hip",
     side: host, mass: 0.5, position: [-0.561770020546, -0.15, 0.919478084473],
     inertia: [0.008, 0.015, 0.008]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_foot",
     side: host, mass: 0.7, position: [-0.562572857631, -0.15, 0.315830678157],
     inertia: [[0.0169777023, 0, 0.00841022393], [0, 0.0391874444, 0], [0.00841022393, 0, 0.0222097421]]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_hip",
     side: host, mass: 0.5, position: [0.456026334927, -0.15, 1.0230535548],
     inertia: [0.008, 0.015, 0.008]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_foot",
     side: host, mass: 0.7, position: [0.431275869395, -0.15, 0.261875632027],
     inertia: [[0.0311874148, 0, 2.38388693e-05], [0, 0.0391874444, 0], [2.38388693e-05, 0, 0.00800002962]]}
springs:  # the bars
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_j",
     stiffness: 20000000, damping: 2000.00,
     between: [{body: crankshaft, point: [0.15, -0.45, 0.917669329261]},
               {body: "outer_aft{i}_hip", point: [-0.240135350971, -0.45, 1.23039030381]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_k",
     stiffness: 16155089, damping: 1615.51,
     between: [{body: crankshaft, point: [0.15, -0.45, 0.917669329261]},
               {body: "outer_aft{i}_foot", point: [-0.269521070316, -0.45, 0.46251762756]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_c",
     stiffness: 25445293, damping: 2544.53,
     between: [{body: chassis, point: [-0.38, -0.45, 0.839669329261]},
               {body: "outer_aft{i}_foot", point: [-0.269521070316, -0.45, 0.46251762756]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}_f",
     stiffness: 25380711, damping: 2538.07,
     between: [{body: "outer_aft{i}_hip", point: [-0.747943653809, -0.45, 0.99910103132]},
               {body: "outer_aft{i}_foot", point: [-0.592315149614, -0.45, 0.637140026954]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_j",
     stiffness: 20000000, damping: 2000.00,
     between: [{body: crankshaft, point: [0.15, -0.45, 0.917669329261]},
               {body: "outer_fore{i}_hip", point: [0.549339349853, -0.45, 1.21854818139]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_k",
     stiffness: 16155089, damping: 1615.51,
     between: [{body: crankshaft, point: [0.15, -0.45, 0.917669329261]},
               {body: "outer_fore{i}_foot", point: [0.653150689233, -0.45, 0.557113669309]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_c",
     stiffness: 25445293, damping: 2544.53,
     between: [{body: chassis, point: [0.38, -0.45, 0.839669329261]},
               {body: "outer_fore{i}_foot", point: [0.653150689233, -0.45, 0.557113669309]}]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}_f",
     stiffness: 25380711, damping: 2538.07,
     between: [{body: "outer_fore{i}_hip", point: [0.755970711785, -0.45, 0.700216742767]},
               {body: "outer_fore{i}_foot", point: [0.967601262976, -0.45, 0.367878797593]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_j",
     stiffness: 20000000, damping: 2000.00,
     between: [{body: crankshaft, point: [-0.15, -0.15, 0.917669329261]},
               {body: "inner_aft{i}_hip", point: [-0.549339349853, -0.15, 1.21854818139]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_k",
     stiffness: 16155089, damping: 1615.51,
     between: [{body: crankshaft, point: [-0.15, -0.15, 0.917669329261]},
               {body: "inner_aft{i}_foot", point: [-0.653150689233, -0.15, 0.557113669309]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_c",
     stiffness: 25445293, damping: 2544.53,
     between: [{body: chassis, point: [-0.38, -0.15, 0.839669329261]},
               {body: "inner_aft{i}_foot", point: [-0.653150689233, -0.15, 0.557113669309]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}_f",
     stiffness: 25380711, damping: 2538.07,
     between: [{body: "inner_aft{i}_hip", point: [-0.755970711785, -0.15, 0.700216742767]},
               {body: "inner_aft{i}_foot", point: [-0.967601262976, -0.15, 0.367878797593]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_j",
     stiffness: 20000000, damping: 2000.00,
     between: [{body: crankshaft, point: [-0.15, -0.15, 0.917669329261]},
               {body: "inner_fore{i}_hip", point: [0.240135350971, -0.15, 1.23039030381]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_k",
     stiffness: 16155089, damping: 1615.51,
     between: [{body: crankshaft, point: [-0.15, -0.15, 0.917669329261]},
               {body: "inner_fore{i}_foot", point: [0.269521070316, -0.15, 0.46251762756]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_c",
     stiffness: 25445293, damping: 2544.53,
     between: [{body: chassis, point: [0.38, -0.15, 0.839669329261]},
               {body: "inner_fore{i}_foot", point: [0.269521070316, -0.15, 0.46251762756]}]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}_f",
     stiffness: 25380711, damping: 2538.07,
     between: [{body: "inner_fore{i}_hip", point: [0.747943653809, -0.15, 0.99910103132]},
               {body: "inner_fore{i}_foot", point: [0.592315149614, -0.15, 0.637140026954]}]}
nodes:  # the toes
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_aft{i}",
     body: "outer_aft{i}_foot", position: [-0.431601105241, -0.45, 0.0001]}
  - {repeat: 2, shift: [0, 0.9, 0], name: "outer_fore{i}",
     body: "outer_fore{i}_foot", position: [0.337297295382, -0.45, 0.182498355163]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_aft{i}",
     body: "inner_aft{i}_foot", position: [-0.337297295382, -0.15, 0.182498355163]}
  - {repeat: 2, shift: [0, 0.3, 0], name: "inner_fore{i}",
     body: "inner_fore{i}_foot", position: [0.431601105241, -0.15, 0.0001]}
