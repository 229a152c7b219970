# The OpenGL renderer. It links no OpenGL library: epoxy loads one when it is first needed.
pkg_check_modules(KARST_RENDER_DEPS REQUIRED IMPORTED_TARGET GLOBAL epoxy spng)

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/shader_text.c)
add_custom_command(OUTPUT ${embedded} DEPENDS ${shaders} embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/shaders -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(karst-render ${sources} ${embedded})
add_library(karst::render ALIAS karst-render)
karst_target(karst-render)
target_include_directories(karst-render PUBLIC include)
target_compile_definitions(karst-render PRIVATE KARST_BUILDING)
target_link_libraries(karst-render PUBLIC karst PRIVATE PkgConfig::KARST_RENDER_DEPS ${CMAKE_DL_LIBS})
