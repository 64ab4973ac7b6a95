# The server's library is linked only so that the endpoint embedded:// works too.
add_executable(smallest-host smallest.c)
target_link_libraries(smallest-host PRIVATE percuss-client-static percuss-server-static)
set_target_properties(smallest-host PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
# client/fortran builds ball.f90, where there is a Fortran compiler.
