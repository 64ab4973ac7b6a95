# The beam on nodes N to N + 2, with its mass lumped on them, and its aerofoil.
beam3: N, N, null, N + 1, null, N + 2, null, reference, 2, eye,
    linear viscoelastic generic, diag, 1.7e8, 3.e7, 3.e7, 8.5e4, 9.e4, 1.5e6, proportional, 2.e-3,
    same, same, output, yes;
set: ifndef const real TURN = DENSITY*PIECE^3/12.;   # inertia of one piece about its centre
set: ifndef const real TWIST = 0.2*PIECE;
body: 10*N, N, DENSITY*PIECE/2., PIECE/4., 0., 0., diag, TWIST/2., TURN/8., TURN/8. + TWIST/2.;
body: 10*N + 1, N + 1, DENSITY*PIECE, null, diag, TWIST, TURN, TURN + TWIST;
body: 10*N + 2, N + 2, DENSITY*PIECE/2., -PIECE/4., 0., 0., diag, TWIST/2., TURN/8., TURN/8. + TWIST/2.;
aerodynamic beam3: N, N,
    null, 1, 0., 1., 0., 2, 0., 0., 1.,
    null, 1, 0., 1., 0., 2, 0., 0., 1.,
    null, 1, 0., 1., 0., 2, 0., 0., 1.,
    const, CHORD, const, 0., const, -CHORD/2., const, 0., 2, naca0012;
