include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  message(STATUS "No Fortran compiler: the Fortran module is not built")
  return()
endif()
if(PERCUSS_SANITIZE AND NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
  message(STATUS "The sanitizers of two compilers do not mix: the Fortran module is not built")
  return()
endif()
enable_language(Fortran)

add_library(percuss-fortran STATIC percuss_c.f90 percuss.f90)
set_target_properties(percuss-fortran PROPERTIES
                      Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/fortran)
target_include_directories(percuss-fortran PUBLIC ${PROJECT_BINARY_DIR}/fortran)
target_link_libraries(percuss-fortran PUBLIC percuss-client-static)
target_compile_options(percuss-fortran PUBLIC
  "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;-Wno-maybe-uninitialized>")

# Programs with Fortran in them can only be declared where the language is enabled.
function(percuss_fortran_program name folder)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE percuss-fortran percuss-server-static)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

percuss_fortran_program(fortran-host examples ${PROJECT_SOURCE_DIR}/examples/hosts/ball.f90)
if(PERCUSS_TESTS)
  percuss_fortran_program(fortran-checks tests ${PROJECT_SOURCE_DIR}/tests/fortran/checks.f90
                          ${PROJECT_SOURCE_DIR}/tests/fortran/sizes.c)
  percuss_fortran_program(released-fortran-host tests
                          ${PROJECT_SOURCE_DIR}/tests/stored/1.0.0/examples/ball.f90)
endif()
