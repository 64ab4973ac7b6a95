percuss_unit_tests(test-rig percuss-host percuss-server-static)
