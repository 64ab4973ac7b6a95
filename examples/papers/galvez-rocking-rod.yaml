# Case I. Case II: --set planes.face1.friction=0
# Case III: friction 0.3 on both, and --set 'nodes.support2.position=[0.2, 0, -0.4]'
# Case IV: as case III, with no friction on face1.
# The paper places the rod only in a figure. Here its centre starts midway between the supports and
# 0.104 m above the first, over which its low end lies.
percuss: 1
title: Rod that rocks on two supports (Galvez et al., section 5.2)
time: {step: 1.0e-3, end: 0.3}
gravity: [0, 0, -9.8]
integrator: {method: nsga, rho: 0.8, adapt: false}  # the paper's fixed step
contact: {cone: exact}
bodies:
  - name: rod
    mass: 0.48
    inertia: [1.0e-4, 0.04, 0.04]
    position: [0, 0, 0.104]
    rotation: [0, -0.20943951023931953, 0]  # 12 degrees
nodes:
  - {name: support1, fixed: true, position: [-0.2, 0, 0]}
  - {name: support2, fixed: true, position: [0.2, 0, 0]}
  - {name: end1, body: rod, offset: [-0.5, 0, 0]}
  - {name: end2, body: rod, offset: [0.5, 0, 0]}
planes:  # the rod's underside, once for each support
  - &face
    name: face1
    body: rod
    point: [0, 0, 0.104]
    normal: [0.20791169081775934, 0, -0.9781476007338057]
    nodes: [support1]
    restitution: 0.6262
    friction: 0.1
  - {<<: *face, name: face2, nodes: [support2]}
sketch:
  - {through: [end1, end2]}
