add_library(contact-scenes STATIC scenes.c pile.c)
target_link_libraries(contact-scenes PUBLIC percuss-engine test-support)
percuss_unit_tests(contact-scenes)
target_link_libraries(contact.auto PRIVATE allocation-counter)

# Stands in for percuss-siconos, and misbehaves on request.
add_executable(faulty-worker faulty_worker.c)
set_target_properties(faulty-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(faulty-worker PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(contact.isolation PRIVATE FAULTY_WORKER="$<TARGET_FILE:faulty-worker>")
add_dependencies(contact.isolation faulty-worker)
