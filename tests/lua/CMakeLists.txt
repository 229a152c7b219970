# Each .lua file here is one test, lua.NAME, run as `karst run FILE EMPTY_FOLDER`.
if(NOT TARGET karst-cli)
  return()
endif()

function(karst_add_script_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DKARST=$<TARGET_FILE:karst-cli>
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch/${name} ${ARGN}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/support/run.cmake)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "(^|\n)skipped: ")
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS *.lua)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  karst_add_script_test(lua.${name} -DSCRIPT=${script})
endforeach()

# The parts of checks/interface.lua, which lies beside the folder that KARST_TEST_DATA names.
set(interface_parts
)
foreach(part ${interface_parts})
  karst_add_script_test(interface.${part} -DPART=${part})
endforeach()
