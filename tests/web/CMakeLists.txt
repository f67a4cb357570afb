add_executable(web_sketches sketches.c)
target_link_libraries(web_sketches PRIVATE emuprof_sketch)
add_dependencies(web_sketches emuprof_command)

set(web_environment EMUPROF=$<TARGET_FILE:emuprof_command> SKETCHES=$<TARGET_FILE:web_sketches>
  FIRMWARE=${EMUPROF_FIRMWARE_DIR})
emuprof_workload(duktape)

emuprof_firmware(web_lopsided SOURCES firmware/lopsided.c)
set(kernel ${PROJECT_SOURCE_DIR}/tests/chains/firmware)
emuprof_firmware(web_rtos SOURCES firmware/rtos.c INCLUDES ${kernel})
emuprof_firmware(web_rtos_inlined SOURCES firmware/rtos.c INCLUDES ${kernel}
  DEFINES TAPS=60 SORT_IS=static)
emuprof_firmware(web_rtos_later SOURCES firmware/rtos.c INCLUDES ${kernel}
  DEFINES TAPS=60 RECORDS=80)

file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME web_${name} COMMAND node ${script})
  set_tests_properties(web_${name} PROPERTIES
    LABELS web TIMEOUT 600 ENVIRONMENT "${web_environment}")
endforeach()
