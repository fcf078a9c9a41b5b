tablegc_library(faults
  SOURCES fault.cc history.cc job.cc proxy.cc scenarios.cc site.cc small_disk.cc witness.cc
  PUBLIC tablegc_client tablegc_test_support GTest::gmock)
target_compile_options(tablegc_faults PRIVATE -O0)
add_dependencies(tablegc_faults tablegc)

tablegc_test(fault_tests
  SOURCES aftermath_test.cc archive_kill_test.cc history_test.cc quick_test.cc witness_test.cc
  LIBS tablegc_faults)
tablegc_test(soak_tests SOURCES full_disk_test.cc soak_test.cc LIBS tablegc_faults LABELS soak)
