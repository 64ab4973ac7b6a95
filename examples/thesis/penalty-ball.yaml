# A steel ball on a steel floor. Try the other laws with
#   --set planes.floor.penalty.law=hunt-crossley
# and rigid contact with --set planes.floor.penalty=null --set time.step=1e-3
percuss: 1
title: Bouncing ball with a penalty law (Fancello, section 2.2)
time: {step: 1.0e-5, end: 1.2}
gravity: [0, 0, -9.81]
integrator: {adapt: false}  # the thesis's fixed step
output: {every: 20}
nodes:
  - {name: ball, mass: 1, radius: 0.1, position: [0, 0, 1]}
planes:
  - name: floor
    normal: [0, 0, 1]
    restitution: 0.8
    penalty: {law: flores, stiffness: 2.4e+10}
