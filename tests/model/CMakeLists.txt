# A few seeds of the property test. docs/contributing.md says how to run many.
if(NOT TARGET karst-cli)
  return()
endif()

include(../lua/support/scripts.cmake)
set(seeds 6)
if(KARST_SANITIZE)
  set(seeds 2)
endif()
foreach(first 1 101)
  karst_add_script_test(model.from_${first} -DSCRIPT=${CMAKE_CURRENT_SOURCE_DIR}/model.lua
    "-DARGUMENTS=${first} ${seeds}")
endforeach()
karst_add_script_test(model.one_page -DSCRIPT=${CMAKE_CURRENT_SOURCE_DIR}/model.lua
  "-DARGUMENTS=replay '${CMAKE_CURRENT_SOURCE_DIR}/under-a-tunnel.replay'")
set_tests_properties(model.one_page PROPERTIES ENVIRONMENT MEMORY=4096)
