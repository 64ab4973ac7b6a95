add_library(test-rig STATIC rig.c)
target_link_libraries(test-rig PUBLIC percuss-engine test-support)
percuss_unit_tests(test-rig)
target_link_libraries(engine.fast_paths PRIVATE allocation-counter)
