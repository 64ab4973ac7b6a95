# As a user's program is: with the public headers and the shared library. client/fortran builds
# ball.f90, where there is a Fortran compiler.
add_executable(released-c-host 1.0.0/examples/smallest.c)
target_link_libraries(released-c-host PRIVATE Percuss::client)
set_target_properties(released-c-host PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
