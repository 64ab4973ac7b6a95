add_library(test-rig STATIC rig.c)
target_link_libraries(test-rig PUBLIC percuss-engine test-support)
percuss_unit_tests(test-rig)
target_link_options(engine.fast_paths PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
