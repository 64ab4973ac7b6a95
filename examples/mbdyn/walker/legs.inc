# Includes the file $LEG_PART once for each leg, with its joints placed.
set: LEG = 1; include: "leg.inc";
set: LEG = 2; include: "leg.inc";
set: LEG = 3; include: "leg.inc";
set: LEG = 4; include: "leg.inc";
set: LEG = 5; include: "leg.inc";
set: LEG = 6; include: "leg.inc";
set: LEG = 7; include: "leg.inc";
set: LEG = 8; include: "leg.inc";
