# The desktop editor. It is a program of its own, so that the karst command does not need GTK.
if(KARST_SANITIZE)
  return() # Its tests drive a real window, and run in the plain build.
endif()
pkg_check_modules(GTK IMPORTED_TARGET gtk4>=4.8 glib-2.0>=2.72 epoxy)
if(NOT GTK_FOUND)
  message(STATUS "GTK 4.8 or newer was not found, so karst-editor is left out")
  return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ui/style.css)
file(READ ui/style.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
file(CONFIGURE OUTPUT style.inc CONTENT "${style}\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(karst-editor ${sources})
karst_target(karst-editor)
target_include_directories(karst-editor PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(karst-editor PRIVATE _DEFAULT_SOURCE
  GDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8 GDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8)
target_link_libraries(karst-editor PRIVATE karst karst-formats karst-render PkgConfig::GTK m)
