# Places the joints of leg LEG, from its hip and as if the crank lay towards +x. SIDE mirrors them.
# Each joint is the apex of a triangle on two earlier ones, by the law of cosines.
set: N = 10*LEG;
set: ROW = (LEG - 1)/2;
set: Y = 0.3*ROW - 0.45;
set: SIDE = 1 - 2*(LEG - 1 - 2*ROW);
set: CX = LA + SIDE*LM*copysign(1., abs(Y) - 0.3); set: CZ = LL;         # crank pin

set: SPAN = sqrt(CX^2 + CZ^2);
set: ANGLE = atan2(CZ, CX) + acos((SPAN^2 + LB^2 - LJ^2)/(2.*SPAN*LB));
set: UX = LB*cos(ANGLE); set: UZ = LB*sin(ANGLE);                        # upper
set: ANGLE = ANGLE + acos((LB^2 + LD^2 - LE^2)/(2.*LB*LD));
set: WX = LD*cos(ANGLE); set: WZ = LD*sin(ANGLE);                        # outer
set: ANGLE = atan2(CZ, CX) - acos((SPAN^2 + LC^2 - LK^2)/(2.*SPAN*LC));
set: LX = LC*cos(ANGLE); set: LZ = LC*sin(ANGLE);                        # lower

set: SPAN = sqrt((WX - LX)^2 + (WZ - LZ)^2);
set: ANGLE = atan2(WZ - LZ, WX - LX) + acos((SPAN^2 + LG^2 - LF^2)/(2.*SPAN*LG));
set: KX = LX + LG*cos(ANGLE); set: KZ = LZ + LG*sin(ANGLE);              # knee
set: ANGLE = ANGLE + acos((LG^2 + LI^2 - LH^2)/(2.*LG*LI));
set: FX = LX + LI*cos(ANGLE); set: FZ = LZ + LI*sin(ANGLE);              # foot

include: "${LEG_PART}";
