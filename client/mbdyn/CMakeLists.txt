add_library(percuss-mbdyn STATIC bridge.c console.c points.c process.c wire.c)
target_include_directories(percuss-mbdyn PUBLIC ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(percuss-mbdyn PUBLIC percuss-engine)

set(PERCUSS_MBDYN_SOURCE "" CACHE PATH "MBDyn's source tree, to build the run-time module")
if(PERCUSS_MBDYN_SOURCE)
  add_subdirectory(module)
endif()
