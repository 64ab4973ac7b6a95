# Each example that holds a program builds itself.
file(GLOB examples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(example ${examples})
  get_filename_component(folder ${example} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
