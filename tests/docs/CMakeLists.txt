# Checks README.md and docs/ as they stand, in the build that users get.
if(NOT KARST_INSTALL OR NOT TARGET karst-cli OR KARST_SANITIZE)
  return()
endif()
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "docs.\\1" name ${script})
  add_test(NAME ${name} COMMAND python3 -B ${script} ${PROJECT_BINARY_DIR})
endforeach()
