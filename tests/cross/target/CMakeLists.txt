# What scripts/cross.sh builds for each target: the core, and the programs that try it there.
cmake_minimum_required(VERSION 3.21)
project(karst-cross C)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(tests ${CMAKE_CURRENT_SOURCE_DIR}/../..)
add_subdirectory(${tests}/.. karst)

function(add_program name library)
  add_executable(${name} ${ARGN})
  karst_target(${name})
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

add_program(replay karst::karst-static ${tests}/cross/replay.c)
add_program(client karst::karst ${tests}/install/game/client.c)
add_program(replay-shared karst::karst ${tests}/cross/replay.c)
