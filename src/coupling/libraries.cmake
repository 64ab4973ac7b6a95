# Without OpenMP, `integrator.threads` changes nothing.
find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  target_link_libraries(percuss-engine PRIVATE OpenMP::OpenMP_C)
endif()
