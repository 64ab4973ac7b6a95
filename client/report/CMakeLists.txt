file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(percuss-report STATIC ${sources})
target_include_directories(percuss-report PUBLIC ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(percuss-report PUBLIC percuss-engine)
