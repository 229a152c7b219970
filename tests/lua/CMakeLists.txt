# Each .lua file here is one test, lua.NAME, run as `karst run FILE EMPTY_FOLDER`.
if(NOT TARGET karst-cli)
  return()
endif()

include(support/scripts.cmake)
karst_add_script_tests()

# The parts of checks/interface.lua, which lies beside the folder that KARST_TEST_DATA names.
set(interface_parts
  core
  changes
  queries
  volume
  landscape
  foliage
  water
)
foreach(part ${interface_parts})
  karst_add_script_test(interface.${part} -DPART=${part})
endforeach()
