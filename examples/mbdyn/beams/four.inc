# Four elements, from node N on.
include: "${PART}"; set: N = N + 2;
include: "${PART}"; set: N = N + 2;
include: "${PART}"; set: N = N + 2;
include: "${PART}"; set: N = N + 2;
