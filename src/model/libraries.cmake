pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
target_link_libraries(percuss-engine PRIVATE PkgConfig::YAML)
