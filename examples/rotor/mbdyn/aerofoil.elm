# The aerofoil on beam N. Its forces act on the beam's axis, and the flow is taken there too.
aerodynamic beam3: N, N,
    null, 1, 0., 1., 0., 2, 0., 0., 1.,
    null, 1, 0., 1., 0., 2, 0., 0., 1.,
    null, 1, 0., 1., 0., 2, 0., 0., 1.,
    const, CHORD, const, 0., const, 0., const, 0., 2, c81, 1;
