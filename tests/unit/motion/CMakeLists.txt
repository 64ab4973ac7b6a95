add_library(linear-host STATIC linear_host.c)
target_link_libraries(linear-host PUBLIC percuss-engine test-support)
percuss_unit_tests(linear-host)
