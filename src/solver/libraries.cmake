# Siconos is not linked: it runs in a program of its own, client/siconos.
set_source_files_properties(solver/worker.c base/worker_path.c PROPERTIES
                            COMPILE_DEFINITIONS _GNU_SOURCE)
target_link_libraries(percuss-engine PUBLIC ${CMAKE_DL_LIBS})
add_subdirectory(${PROJECT_SOURCE_DIR}/client/siconos ${PROJECT_BINARY_DIR}/client/siconos)
if(TARGET percuss-siconos)
  add_dependencies(percuss-engine percuss-siconos)
endif()
