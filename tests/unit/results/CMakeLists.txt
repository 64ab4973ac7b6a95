percuss_unit_tests(percuss-engine)
