joint: B, revolute hinge,
    2, position, reference, B + 3, LAG_HINGE, 0., 0., orientation, reference, B, eye,
    B, position, reference, B + 3, LAG_HINGE, 0., 0., orientation, reference, B, eye, output, yes;
joint: B + 1, deformable axial joint,
    2, position, reference, B + 3, LAG_HINGE, 0., 0., orientation, reference, B, eye,
    B, position, reference, B + 3, LAG_HINGE, 0., 0., orientation, reference, B, eye,
    linear viscoelastic, LAG_STIFFNESS, LAG_DAMPING;
joint: B + 2, revolute hinge,   # its angle is the flap
    B, position, reference, B, null, orientation, reference, B, euler123, pi/2., 0., 0.,
    B + 10, position, reference, B, null, orientation, reference, B + 1, euler123, pi/2., 0., 0.,
    output, yes;

body: 10*B, B + 10, CUFF_RUNNING_MASS*CUFF, reference, B + 2, CUFF/2., 0., 0.,
    diag, 0., CUFF_RUNNING_MASS*CUFF^3/12., CUFF_RUNNING_MASS*CUFF^3/12.;
body: 10*B + 1, B + 20, TIP_MASS, null, null;

set: N = B + 10; set: LENGTH = INNER; include: "beam.elm";
set: N = B + 12; set: LENGTH = OUTER; include: "beam.elm"; include: "aerofoil.elm";
set: N = B + 14; include: "beam.elm"; include: "aerofoil.elm";
set: N = B + 16; include: "beam.elm"; include: "aerofoil.elm";
set: N = B + 18; include: "beam.elm"; include: "aerofoil.elm";
output: beam, B + 10;
