set(PERCUSS_MBDYN_BUILD "${PERCUSS_MBDYN_SOURCE}" CACHE PATH "Where MBDyn was configured")
if(NOT EXISTS ${PERCUSS_MBDYN_SOURCE}/mbdyn/base/userelem.h)
  message(FATAL_ERROR "PERCUSS_MBDYN_SOURCE (${PERCUSS_MBDYN_SOURCE}) is not MBDyn's source tree")
endif()
if(NOT EXISTS ${PERCUSS_MBDYN_BUILD}/include/mbconfig.h)
  message(FATAL_ERROR "${PERCUSS_MBDYN_BUILD}/include/mbconfig.h is missing: set "
                      "PERCUSS_MBDYN_BUILD to the folder in which MBDyn was configured")
endif()

enable_language(CXX)
add_library(module-percuss MODULE element.cc)
set_target_properties(module-percuss PROPERTIES CXX_STANDARD 17)
target_include_directories(module-percuss SYSTEM PRIVATE ${PERCUSS_MBDYN_BUILD}/include)
foreach(folder include libraries/libmbutil libraries/libmbmath libraries/libmbwrap libraries/libobjs
               libraries/libmbc mbdyn mbdyn/base mbdyn/struct mbdyn/aero mbdyn/elec mbdyn/hydr)
  target_include_directories(module-percuss SYSTEM PRIVATE ${PERCUSS_MBDYN_SOURCE}/${folder})
endforeach()
target_compile_definitions(module-percuss PRIVATE HAVE_CONFIG_H MBDYN_MODULE)
target_link_libraries(module-percuss PRIVATE percuss-client-static)
