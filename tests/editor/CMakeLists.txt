# Each test_*.py drives the editor's real window, on a display and a session bus of its own.
if(NOT TARGET karst-editor)
  return()
endif()
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "editor.\\1" name ${script})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:karst-cli> ${script})
  # One at a time: xvfb-run may give two that start together the same display.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 420 RESOURCE_LOCK display)
endforeach()
