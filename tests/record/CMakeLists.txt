emuprof_test(timeline test_timeline.c)
emuprof_test(histogram test_histogram.c)

foreach(frames 10 140000)
  emuprof_firmware(record_frames_${frames} SOURCES firmware/frames.S ${EMUPROF_VECTORS} BARE
    DEFINES FRAMES=${frames} SLOW_CALLS=50)
endforeach()
emuprof_firmware(record_long_frame SOURCES firmware/frames.S ${EMUPROF_VECTORS} BARE
  DEFINES FRAMES=10 SLOW_CALLS=600000)
emuprof_test(frames test_frames.c LIBRARIES chains_support
  FIRMWARE record_frames_10 record_frames_140000 record_long_frame)
