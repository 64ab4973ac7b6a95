file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(percuss-host STATIC ${sources})
target_include_directories(percuss-host PUBLIC ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(percuss-host PUBLIC percuss-client-static percuss-engine)
