include: "four.inc";
include: "four.inc";
