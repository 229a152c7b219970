if(TARGET karst-formats)
  # The tests write and read files with the libraries themselves, as other programs do.
  pkg_check_modules(KARST_FORMATS_TEST_DEPS REQUIRED IMPORTED_TARGET spng libtiff-4 jansson zlib)
  karst_add_tests(karst-formats PkgConfig::KARST_FORMATS_TEST_DEPS ${KARST_TINYEXR})

  # Compiles the fuzzers without linking them, so that every build checks them and lint has their flags.
  file(GLOB fuzzers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/fuzz/fuzz_*.c)
  add_library(fuzzer-objects OBJECT ${fuzzers})
  karst_target(fuzzer-objects TEST)
  target_link_libraries(fuzzer-objects PRIVATE karst-formats karst-test-support)
endif()
