# Each .lua file here drives the karst command through a shell, as a user would.
if(TARGET karst-cli)
  include(../lua/support/scripts.cmake)
  karst_add_script_tests()

  karst_add_tests()
  target_sources(cli.bar PRIVATE ${PROJECT_SOURCE_DIR}/apps/cli/terminal.c)
  target_include_directories(cli.bar PRIVATE ${PROJECT_SOURCE_DIR}/apps/cli)
endif()
