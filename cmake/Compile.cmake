# The language, warnings and output folders that every karst target shares.
if(KARST_BUILD_TOOLS OR KARST_BUILD_TESTS OR KARST_BUILD_FUZZERS OR KARST_BUILD_BENCH)
  find_package(PkgConfig REQUIRED)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

if(KARST_SANITIZE)
  add_compile_options(-fsanitize=${KARST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KARST_SANITIZE})
endif()

# karst_target(NAME [TEST]): TEST leaves out the conversion checks.
function(karst_target name)
  set_target_properties(${name} PROPERTIES
    C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  if(MSVC)
    target_compile_options(${name} PRIVATE /W3 /fp:precise /experimental:c11atomics)
    return()
  endif()
  # Fused multiply-adds would give different bits on different CPUs.
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra)
  if(NOT "TEST" IN_LIST ARGN)
    target_compile_options(${name} PRIVATE -Wconversion -Wshadow -Wvla -Wpedantic
      $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>)
    if(MINGW) # Its own isfinite() and isnan() trip this.
      target_compile_options(${name} PRIVATE -Wno-float-conversion)
    endif()
  endif()
  # Assertions then name their file without the builder's folders.
  target_compile_options(${name} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  if(KARST_WERROR)
    target_compile_options(${name} PRIVATE -Werror)
  endif()
endfunction()
