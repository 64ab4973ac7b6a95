# The underside of the body in drop.mbd falls 1 m, and rebounds to e^2 of that.
percuss: 1
title: A body of MBDyn dropped on a floor
time: {step: 1.0e-3, end: 5}
host: {coupling: motion, method: multistep, rho: 0.6}
nodes:
  - {name: underside, mbdyn: {node: 1, offset: [0, 0, -0.2]}}
planes:
  - {name: floor, point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8}
