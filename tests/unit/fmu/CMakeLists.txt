add_library(fmu-importer STATIC importer.c)
target_link_libraries(fmu-importer PUBLIC percuss-fmu-writer test-rig PRIVATE percuss-fmu-unit)
percuss_unit_tests(fmu-importer)
