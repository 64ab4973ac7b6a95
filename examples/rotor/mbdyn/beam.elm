# The beam on nodes N to N + 2. It is made stiff in all but flatwise bending, like the IDA host's.
beam3: N, N, position, reference, N, null, N + 1, position, null, N + 2, position, null,
    reference, N, eye,
    linear viscoelastic generic, diag, 1.e9, 1.e9, 1.e9, 1.e7, BENDING_STIFFNESS, 1.e8,
        proportional, RETARDATION,
    same, same;

# Each node carries the piece that reaches to the Gauss points beside it.
set: ifndef real SIDE; set: SIDE = GAUSS*LENGTH;
set: ifndef real MIDDLE; set: MIDDLE = LENGTH - 2.*SIDE;
body: 10*N, N, RUNNING_MASS*SIDE, reference, N, SIDE/2., 0., 0.,
    diag, 1.e-3, RUNNING_MASS*SIDE^3/12., RUNNING_MASS*SIDE^3/12.;
body: 10*N + 1, N + 1, RUNNING_MASS*MIDDLE, null,
    diag, 1.e-3, RUNNING_MASS*MIDDLE^3/12., RUNNING_MASS*MIDDLE^3/12.;
body: 10*N + 2, N + 2, RUNNING_MASS*SIDE, -SIDE/2., 0., 0.,
    diag, 1.e-3, RUNNING_MASS*SIDE^3/12., RUNNING_MASS*SIDE^3/12.;
