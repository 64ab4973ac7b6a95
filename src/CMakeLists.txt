# The engine. Programs of this project link the static library, and may use its inner headers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(percuss-engine STATIC ${sources})
target_include_directories(percuss-engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(percuss-engine PUBLIC m Threads::Threads)

# Each part finds the libraries that it needs.
include(model/libraries.cmake)
include(solver/libraries.cmake)
include(integrators/libraries.cmake)
include(coupling/libraries.cmake)
