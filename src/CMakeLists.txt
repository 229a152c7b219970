# The core library. Files named *_avx2.c and *_neon.c hold kernels that are chosen at run time.
include(CheckSymbolExists)
include(${PROJECT_SOURCE_DIR}/cmake/CoreDependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS *_avx2.c)
list(FILTER sources EXCLUDE REGEX "_(avx2|neon)\\.c$")
file(GLOB_RECURSE neon_sources CONFIGURE_DEPENDS *_neon.c)

# The compiler knows its target even where CMAKE_SYSTEM_PROCESSOR names the host.
if(MSVC)
  check_symbol_exists(_M_X64 "" KARST_TARGET_X86_64)
else()
  check_symbol_exists(__x86_64__ "" KARST_TARGET_X86_64)
  check_symbol_exists(__AARCH64EL__ "" KARST_TARGET_AARCH64)
endif()
if(KARST_TARGET_X86_64)
  list(APPEND sources ${avx2_sources})
  list(APPEND core_definitions KS_HAVE_AVX2=1)
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS
    "$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mbmi;-mpopcnt>")
elseif(KARST_TARGET_AARCH64)
  list(APPEND sources ${neon_sources})
  list(APPEND core_definitions KS_HAVE_NEON=1)
endif()

karst_library(karst SOURCES ${sources} ${core_sources} HEADERS ${PROJECT_SOURCE_DIR}/include
  DESCRIPTION ${PROJECT_DESCRIPTION} LINK ${core_link} NEEDS ${core_needs} SYSTEM ${core_system})
target_include_directories(karst PRIVATE .)
target_include_directories(karst SYSTEM PRIVATE ${core_includes})
target_compile_definitions(karst PRIVATE ${core_definitions})
