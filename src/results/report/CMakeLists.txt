# report.html is one file, so the page and its plotting library are compiled into the program.
find_path(PERCUSS_DYGRAPHS dygraph.min.js
          PATHS /usr/share/javascript/dygraphs /usr/local/share/javascript/dygraphs
          DOC "The folder with dygraph.min.js")
set(plotter "")
set(licence "")
if(PERCUSS_DYGRAPHS AND EXISTS ${PERCUSS_DYGRAPHS}/dygraph.min.js)
  set(plotter ${PERCUSS_DYGRAPHS}/dygraph.min.js)
  foreach(candidate ../../doc/libjs-dygraphs/copyright ../LICENSE.txt)
    if(EXISTS ${PERCUSS_DYGRAPHS}/${candidate})
      set(licence ${PERCUSS_DYGRAPHS}/${candidate})
    endif()
  endforeach()
else()
  message(STATUS "dygraphs (libjs-dygraphs) is not installed: reports will have no plots")
endif()

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DPLOTTER=${plotter}
          -DLICENCE=${licence} -DOUTPUT=assets.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page} ${plotter} VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(percuss-report STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
target_link_libraries(percuss-report PUBLIC percuss-engine)
