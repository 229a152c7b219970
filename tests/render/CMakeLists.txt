karst_add_tests(karst-render PkgConfig::KARST_RENDER_DEPS)
target_include_directories(render-test-helpers PUBLIC ${PROJECT_SOURCE_DIR})
