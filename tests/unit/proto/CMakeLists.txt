percuss_unit_tests(percuss-proto)
