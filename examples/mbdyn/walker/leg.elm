body: N + 1, N + 1, 0.5, null, diag, 0.008, 0.015, 0.008;
body: N + 2, N + 2, 0.5, reference, N, SIDE*(LX + KX + FX)/3., 0., (LZ + KZ + FZ)/3.,
    diag, 0.012, 0.02, 0.008;
body: N + 3, N + 2, 0.2, null, null;
joint: N + 1, revolute hinge,
    1, position, reference, N, null, orientation, reference, 1, eye,
    N + 1, position, reference, N, null, orientation, reference, 1, eye;
# The foot triangle stays in the leg's plane, where four stiff rods guide the two triangles.
joint: N + 2, total joint,
    1, position, reference, N, SIDE*LX, 0., LZ,
    N + 2, position, reference, N, SIDE*LX, 0., LZ,
    position constraint, 0, 1, 0, null, orientation constraint, 1, 0, 1, null;
joint: N + 3, rod, 2, position, reference, N, SIDE*CX, 0., CZ,
    N + 1, position, reference, N, SIDE*UX, 0., UZ, from nodes, linear viscoelastic, 1.e7, 1.e3;
joint: N + 4, rod, 2, position, reference, N, SIDE*CX, 0., CZ,
    N + 2, position, reference, N, SIDE*LX, 0., LZ, from nodes, linear viscoelastic, 1.e7, 1.e3;
joint: N + 5, rod, 1, position, reference, N, null,
    N + 2, position, reference, N, SIDE*LX, 0., LZ, from nodes, linear viscoelastic, 1.e7, 1.e3;
joint: N + 6, rod, N + 1, position, reference, N, SIDE*WX, 0., WZ,
    N + 2, position, reference, N, SIDE*KX, 0., KZ, from nodes, linear viscoelastic, 1.e7, 1.e3;
