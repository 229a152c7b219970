# The replayed scene on this machine. scripts/cross.sh plays it on the others.
add_executable(replay replay.c)
karst_target(replay)
target_link_libraries(replay PRIVATE karst)
