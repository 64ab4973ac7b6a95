percuss_unit_tests(percuss-client-static percuss-server-static)
target_link_libraries(server.embedded PRIVATE allocation-counter)
target_link_options(server.embedded PRIVATE
  LINKER:--wrap=msgpack_zone_init,--wrap=msgpack_zone_malloc_expand)
target_include_directories(server.remote PRIVATE ${PROJECT_SOURCE_DIR}/client)
