add_library(switching-systems STATIC switching/braiding.c switching/cam.c switching/pothole.c)
target_include_directories(switching-systems PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(switching-systems PUBLIC percuss-engine)

add_executable(switching switching/main.c)
set_target_properties(switching PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
target_link_libraries(switching PRIVATE switching-systems)
