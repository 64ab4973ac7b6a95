cmake_minimum_required(VERSION 3.21)
project(Percuss VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "A co-simulation server for nonsmooth contact")

option(PERCUSS_WERROR "Treat compiler warnings as errors" OFF)
option(PERCUSS_NATIVE "Use every instruction of the building machine" OFF)
option(PERCUSS_SICONOS "Offer Siconos's solvers if it is installed" ON)
option(PERCUSS_TESTS "Build the tests if CUnit is installed" ON)
set(PERCUSS_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(src)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(examples)
add_subdirectory(bench)

include(cmake/SharedLibraries.cmake)
include(cmake/Install.cmake)

if(PERCUSS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
