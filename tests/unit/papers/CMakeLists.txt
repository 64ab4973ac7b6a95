percuss_unit_tests(test-rig switching-systems)
