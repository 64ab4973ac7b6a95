# Built only on request: bench/run does that.
add_executable(percuss-bench EXCLUDE_FROM_ALL main.c measure.c coupled.c)
set_target_properties(percuss-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(percuss-bench PRIVATE percuss-engine)

if(TARGET siconos-numerics)
  target_sources(percuss-bench PRIVATE numerics_peer.c)
  target_link_libraries(percuss-bench PRIVATE siconos-numerics)
  target_compile_definitions(percuss-bench PRIVATE HAVE_SICONOS_NUMERICS)
endif()
