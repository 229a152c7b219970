# The lasting client runs in every build. The rest installs, packs and fetches karst in a
# temporary folder, and uses it from there.
add_executable(client game/client.c)
karst_target(client)
target_link_libraries(client PRIVATE karst)
add_test(NAME install.client COMMAND client ${CMAKE_CURRENT_BINARY_DIR}/client.karst)

# The same client as a game built it with 1.0's headers, on today's shared library.
if(TARGET karst-shared)
  add_executable(client-1.0 game/client.c)
  karst_target(client-1.0)
  target_include_directories(client-1.0 PRIVATE headers-1.0)
  target_link_libraries(client-1.0 PRIVATE $<TARGET_LINKER_FILE:karst-shared> m)
  set_target_properties(client-1.0 PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:karst-shared> EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(client-1.0 karst-shared)
  add_test(NAME install.client_of_1_0 COMMAND client-1.0 ${CMAKE_CURRENT_BINARY_DIR}/client-1.0.karst)
endif()

# Today's tables of parameters, with 1.0's shorter structs.
if(TARGET karst-formats-shared)
  add_executable(tables-1.0 tables.c)
  karst_target(tables-1.0)
  target_include_directories(tables-1.0 PRIVATE headers-1.0)
  target_link_libraries(tables-1.0 PRIVATE
    $<TARGET_LINKER_FILE:karst-formats-shared> $<TARGET_LINKER_FILE:karst-shared> m)
  set_target_properties(tables-1.0 PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:karst-shared>)
  add_dependencies(tables-1.0 karst-formats-shared karst-shared)
  add_test(NAME install.tables_of_1_0 COMMAND tables-1.0)
endif()

if(NOT KARST_INSTALL OR NOT TARGET karst-cli OR KARST_SANITIZE)
  return()
endif()
add_library(install-tool OBJECT game/tool.c) # For the compiler's warnings and clang-tidy.
karst_target(install-tool)
target_link_libraries(install-tool PRIVATE karst-formats karst-render)

foreach(case symbols headers find_package pkg_config fetch_content desktop tarball deb warnings)
  add_test(NAME install.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR} ${case})
endforeach()
find_program(KARST_CLANG clang)
if(KARST_CLANG)
  add_test(NAME install.padding COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/padding.sh)
  add_test(NAME install.clang_cl
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR} clang_cl)
  set_tests_properties(install.clang_cl PROPERTIES SKIP_RETURN_CODE 77)
endif()
set_tests_properties(install.deb PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(install.fetch_content install.deb PROPERTIES COST 100) # Start them first.
