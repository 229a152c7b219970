# The OpenGL renderer. It links no OpenGL library: epoxy loads one when it is first needed.
pkg_check_modules(KARST_RENDER_DEPS REQUIRED IMPORTED_TARGET epoxy spng)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(karst-render ${sources})
add_library(karst::render ALIAS karst-render)
karst_target(karst-render)
target_include_directories(karst-render PUBLIC include)
target_compile_definitions(karst-render PRIVATE KARST_BUILDING)
target_link_libraries(karst-render PUBLIC karst PRIVATE PkgConfig::KARST_RENDER_DEPS ${CMAKE_DL_LIBS})
