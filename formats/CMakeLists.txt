# Heightmap and mesh files. Uses only the core's public headers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

add_library(karst-formats ${sources})
add_library(karst::formats ALIAS karst-formats)
karst_target(karst-formats)
target_include_directories(karst-formats PUBLIC include PRIVATE .)
target_compile_definitions(karst-formats PRIVATE KARST_BUILDING)

pkg_check_modules(KARST_FORMATS_DEPS REQUIRED IMPORTED_TARGET spng libdeflate libtiff-4 jansson)
# The package files of these two name C++ targets, but their C interfaces need only the library.
find_library(KARST_TINYEXR tinyexr REQUIRED)
find_library(KARST_MESHOPTIMIZER meshoptimizer REQUIRED)
target_link_libraries(karst-formats PUBLIC karst
  PRIVATE PkgConfig::KARST_FORMATS_DEPS ${KARST_TINYEXR} ${KARST_MESHOPTIMIZER})
