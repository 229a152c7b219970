# The replayed scene on this machine. scripts/cross.sh plays it on the others.
add_executable(replay replay.c)
karst_target(replay)
target_link_libraries(replay PRIVATE karst)

function(karst_add_replay name threads)
  add_test(NAME cross.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND bash -o pipefail -c "\"$0\" ${threads} | diff hashes.txt - || ! echo \"$1\""
      $<TARGET_FILE:replay> "If the results were meant to change, run ./dev record hashes.")
  set_tests_properties(cross.${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

karst_add_replay(replay 1 KARST_SIMD=)
karst_add_replay(replay_on_four 4 KARST_SIMD=)
karst_add_replay(replay_plain 4 KARST_SIMD=none)
