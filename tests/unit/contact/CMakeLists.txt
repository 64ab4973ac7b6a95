add_library(contact-scenes STATIC scenes.c)
target_link_libraries(contact-scenes PUBLIC percuss-engine test-support)
percuss_unit_tests(contact-scenes)
