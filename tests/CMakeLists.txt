# Each folder here holds the tests of one subject; each test_*.c in it is one cmocka program.
find_package(Threads REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(karst-test-support STATIC ${support})
karst_target(karst-test-support TEST)
target_include_directories(karst-test-support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(karst-test-support PUBLIC _XOPEN_SOURCE=700
  KARST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(karst-test-support PUBLIC karst PkgConfig::CMOCKA Threads::Threads)

# Builds the programs that TSan runs: those named test_*_threads.c.
add_custom_target(threaded-tests)

# karst_add_tests([LIBRARY...]) registers the calling folder's programs as FOLDER.NAME.
# Its other .c files are shared between them.
function(karst_add_tests)
  get_filename_component(subject ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS *.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  set(libraries karst-test-support ${ARGN})
  if(helpers)
    add_library(${subject}-test-helpers STATIC ${helpers})
    karst_target(${subject}-test-helpers TEST)
    target_link_libraries(${subject}-test-helpers PUBLIC ${libraries})
    set(libraries ${subject}-test-helpers)
  endif()
  foreach(source ${programs})
    string(REGEX REPLACE ".*/test_(.*)\\.c$" "${subject}.\\1" name ${source})
    add_executable(${name} ${source})
    karst_target(${name} TEST)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${name} PRIVATE ${libraries})
    add_test(NAME ${name} COMMAND ${name})
    if(name MATCHES "threads$")
      set_tests_properties(${name} PROPERTIES LABELS threads)
      add_dependencies(threaded-tests ${name})
    endif()
  endforeach()
endfunction()

file(GLOB subjects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(subject ${subjects})
  get_filename_component(folder ${subject} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
