add_library(test-scene STATIC scene.c)
target_link_libraries(test-scene PUBLIC test-rig percuss-host percuss-server-static)
percuss_unit_tests(test-scene)
target_link_libraries(mechanics.operator PRIVATE allocation-counter)
