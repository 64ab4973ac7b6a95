# Half the energy is lost at the kink. With --set tracks.rail.gradient=0.5 it is kept.
percuss: 1
title: Point on a track with a 45 degree kink (Patil and Bruls, section 5.1)
time: {step: 2.0e-3, end: 6}
integrator: {method: nsga, rho: 0.98, adapt: false}  # the paper's fixed step
nodes:
  - {name: point, mass: 1, velocity: [1, 0, 0]}
tracks:
  - {name: rail, node: point, points: [[0, 0, 0], [3, 0, 0], [6, 0, 3]], gradient: 1}
