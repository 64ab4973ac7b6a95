percuss_unit_tests(percuss-client-static percuss-server-static)
target_link_options(server.embedded PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=msgpack_zone_init
  LINKER:--wrap=msgpack_zone_malloc_expand)
target_include_directories(server.remote PRIVATE ${PROJECT_SOURCE_DIR}/client)
