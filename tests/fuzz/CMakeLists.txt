add_library(emuprof_fuzz STATIC fuzz.c)
target_link_libraries(emuprof_fuzz PUBLIC emuprof_support)

add_library(emuprof_replay STATIC replay.c)
target_link_libraries(emuprof_replay PUBLIC emuprof_support)
