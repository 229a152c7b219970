# Each fuzz_NAME.c is one libFuzzer program, which starts from the files in seeds/NAME.
# scripts/fuzz.sh builds and runs them.
file(GLOB programs CONFIGURE_DEPENDS fuzz_*.c)
pkg_check_modules(KARST_FUZZ_DEPS REQUIRED IMPORTED_TARGET spng libdeflate libzstd libxxhash)

add_custom_target(fuzzers)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  karst_target(${name} TEST)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE karst-formats PkgConfig::KARST_FUZZ_DEPS)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
