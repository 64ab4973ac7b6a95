# A user's project, which tests/e2e/test_install.py builds against an installed Percuss.
cmake_minimum_required(VERSION 3.18)
project(Hosts C)
find_package(Percuss 1.0 REQUIRED)

add_executable(client ${EXAMPLES}/hosts/smallest.c)
target_link_libraries(client Percuss::client)
add_executable(engine engine.c)
target_link_libraries(engine Percuss::engine)
add_executable(server server.c)
target_link_libraries(server Percuss::server)
