# The element on nodes N to N + 2. Each node carries the part of the bar that is nearest to it.
beam3: N, N, null, N + 1, null, N + 2, null, reference, 1, eye,
    linear elastic generic, diag, YOUNG*AREA, SHEAR*AREA*5./6., SHEAR*AREA*5./6.,
    2.*SHEAR*SECOND, YOUNG*SECOND, YOUNG*SECOND, same, same;
set: ifndef const real MASS = DENSITY*AREA*PIECE;
set: ifndef const real SECTION = DENSITY*SECOND*PIECE;    # rotary inertia of the sections
set: ifndef const real WHOLE = SECTION + MASS*PIECE^2/12.;
set: ifndef const real HALF = SECTION/2. + MASS*PIECE^2/96.;
body: 10*N, N, MASS/2., PIECE/4., 0., 0., diag, SECTION, HALF, HALF;
body: 10*N + 1, N + 1, MASS, null, diag, 2.*SECTION, WHOLE, WHOLE;
body: 10*N + 2, N + 2, MASS/2., -PIECE/4., 0., 0., diag, SECTION, HALF, HALF;
