# Without OpenMP, `integrator.threads` changes nothing.
find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  target_link_libraries(percuss-engine PRIVATE OpenMP::OpenMP_C)
endif()

# Its vector types are passed only among inline functions, so their calling convention is moot.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/force/free_lanes.c PROPERTIES
                            COMPILE_OPTIONS -Wno-psabi)
