add_library(emuprof_sketch STATIC sketch.c)
target_include_directories(emuprof_sketch PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(emuprof_sketch PUBLIC emuprof_internal PkgConfig::CMOCKA)
