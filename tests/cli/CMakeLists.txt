# Each .lua file here drives the karst command through a shell, as a user would.
if(TARGET karst-cli)
  include(../lua/support/scripts.cmake)
  karst_add_script_tests()
endif()
