set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_XOPEN_SOURCE=700 _DEFAULT_SOURCE)
include_directories(${PROJECT_SOURCE_DIR}/include)

# Without contraction, a result does not depend on whether the processor fuses multiply and add.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-ffp-contract=off;-fno-math-errno;-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>")
if(PERCUSS_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror>)
endif()
if(PERCUSS_NATIVE)
  add_compile_options(-march=native)
endif()
if(PERCUSS_SANITIZE)
  add_compile_options(-fsanitize=${PERCUSS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PERCUSS_SANITIZE})
endif()

# Clang leaves the sanitizers' symbols of a library to the program that loads it.
if(NOT PERCUSS_SANITIZE)
  set(complete_library LINKER:--no-undefined)
endif()
