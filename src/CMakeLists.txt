# The core library. Files named *_avx2.c hold kernels that are chosen at run time.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS *_avx2.c)
list(REMOVE_ITEM sources ${avx2_sources})

add_library(karst ${sources})
add_library(karst::karst ALIAS karst)
karst_target(karst)
target_include_directories(karst PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_compile_definitions(karst PRIVATE KARST_BUILDING)
if(BUILD_SHARED_LIBS)
  target_compile_definitions(karst PUBLIC KARST_SHARED)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(karst PRIVATE ${avx2_sources})
  target_compile_definitions(karst PRIVATE KS_HAVE_AVX2=1)
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS
    "$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mbmi;-mpopcnt>")
endif()

find_package(Threads REQUIRED)
pkg_check_modules(KARST_CORE_DEPS REQUIRED IMPORTED_TARGET libzstd libxxhash)
target_link_libraries(karst PRIVATE PkgConfig::KARST_CORE_DEPS Threads::Threads)
if(UNIX)
  target_link_libraries(karst PUBLIC m)
endif()
