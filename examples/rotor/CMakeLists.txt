# SUNDIALS's own CMake package would ask for MPI and PETSc, which Debian builds it with.
find_path(PERCUSS_IDA_INCLUDE ida/ida.h)
find_library(PERCUSS_IDA sundials_ida)
find_library(PERCUSS_SUNDIALS_CORE sundials_core) # from version 7
if(NOT PERCUSS_IDA_INCLUDE OR NOT PERCUSS_IDA)
  message(STATUS "SUNDIALS (libsundials-dev) is not installed: the rotor example is not built")
  return()
endif()

add_executable(rotor-host ida/air.c ida/blade.c ida/channels.c ida/coupling.c ida/figures.c
                     ida/integrator.c ida/linear.c ida/main.c)
target_include_directories(rotor-host SYSTEM PRIVATE ${PERCUSS_IDA_INCLUDE})
# The server and the report are linked only for the endpoint embedded://.
target_link_libraries(rotor-host PRIVATE percuss-client-static percuss-server-static percuss-report
                                         ${PERCUSS_IDA} m)
if(PERCUSS_SUNDIALS_CORE)
  target_link_libraries(rotor-host PRIVATE ${PERCUSS_SUNDIALS_CORE})
endif()
set_target_properties(rotor-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
