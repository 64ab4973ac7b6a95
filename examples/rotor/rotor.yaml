# The stops, which are all that Percuss knows of the rotor. The host sets `time`.
#
# A striker hangs below each flap hinge. It swings between two planes through the hinge's axis, on
# the link that joins the hinges, so they follow the hub and the blade's lag. In a link's axes x
# points outward and z up; 0.176326980708 is the tangent of 10 degrees.
percuss: 1
title: Articulated rotor with droop and anti-flap stops
host: {coupling: motion, method: constant-force}
nodes:
  - {name: striker1, mbdyn: {node: 110}}
  - {name: striker2, mbdyn: {node: 210}}
  - {name: striker3, mbdyn: {node: 310}}
  - {name: striker4, mbdyn: {node: 410}}
frames:
  - {name: link1, mbdyn: {node: 100}}
  - {name: link2, mbdyn: {node: 200}}
  - {name: link3, mbdyn: {node: 300}}
  - {name: link4, mbdyn: {node: 400}}
planes:
  - repeat: 4
    name: "droop{i+1}"
    frame: "link{i+1}"
    nodes: ["striker{i+1}"]
    normal: [1, 0, -0.176326980708]
    restitution: 0.8
  - repeat: 4
    name: "antiflap{i+1}"
    frame: "link{i+1}"
    nodes: ["striker{i+1}"]
    normal: [-1, 0, -0.176326980708]
    restitution: 0.8
sketch:
  - repeat: 4
    through: ["striker{i+1}", "hinge{i+1}", "inner{i+1}", "middle{i+1}", "outer{i+1}", "tip{i+1}"]
  - through: [hinge1, hinge3]
  - through: [hinge2, hinge4]
