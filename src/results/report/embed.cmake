# Writes OUTPUT, a C file that holds the report's page, from the folder PAGE and the files PLOTTER
# and LICENCE. Those two may be empty.
file(WRITE ${OUTPUT} "#include \"results/report/assets.h\"\n")

function(embed name)
  set(bytes "")
  foreach(path ${ARGN})
    file(READ ${path} hex HEX)
    string(APPEND bytes "${hex}0a")
  endforeach()
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  file(APPEND ${OUTPUT} "const unsigned char ${name}[] = {\n${bytes}0};\n")
endfunction()

embed(pcs_page_style ${PAGE}/style.css)
embed(pcs_page_script ${PAGE}/common.js ${PAGE}/summary.js ${PAGE}/plot.js ${PAGE}/timeline.js
      ${PAGE}/scene.js ${PAGE}/drawing.js ${PAGE}/animation.js ${PAGE}/main.js)
embed(pcs_page_plotter ${PLOTTER})
embed(pcs_page_plotter_licence ${LICENCE})
