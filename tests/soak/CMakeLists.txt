add_executable(soak-host host.c)
target_include_directories(soak-host PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(soak-host PRIVATE percuss-client-static)
set_target_properties(soak-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
