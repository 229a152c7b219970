if(TARGET karst-formats)
  # The tests write and read files with the libraries themselves, as other programs do.
  pkg_check_modules(KARST_FORMATS_TEST_DEPS REQUIRED IMPORTED_TARGET spng libtiff-4 jansson zlib)
  karst_add_tests(karst-formats PkgConfig::KARST_FORMATS_TEST_DEPS ${KARST_TINYEXR})
endif()
