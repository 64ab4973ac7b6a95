add_executable(bench-exchange ${CMAKE_CURRENT_LIST_DIR}/exchange.c
                              ${PROJECT_SOURCE_DIR}/client/cli/connection.c)
target_include_directories(bench-exchange PRIVATE ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(bench-exchange PRIVATE percuss-client-static percuss-server-static)
