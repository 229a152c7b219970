karst_add_tests()
