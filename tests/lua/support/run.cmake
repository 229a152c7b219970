# Runs SCRIPT, or one PART of the interface check, in an empty SCRATCH folder.
# The folder stays after a failure.
if(PART)
  set(SCRIPT "$ENV{KARST_TEST_DATA}/../checks/interface.lua")
  if(NOT DEFINED ENV{KARST_TEST_DATA} OR NOT EXISTS "${SCRIPT}")
    message("skipped: set KARST_TEST_DATA to a folder that lies beside checks/interface.lua")
    return()
  endif()
endif()

set(ENV{KARST} "${KARST}")
set(ENV{LUA_PATH_5_4} "${CMAKE_CURRENT_LIST_DIR}/../?.lua")
file(REMOVE_RECURSE "${SCRATCH}")
file(MAKE_DIRECTORY "${SCRATCH}")
execute_process(COMMAND "${KARST}" run "${SCRIPT}" "${SCRATCH}" ${PART} RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${SCRIPT} failed: ${status}")
endif()
file(REMOVE_RECURSE "${SCRATCH}")
