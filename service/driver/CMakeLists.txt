tablegc_library(driver
  SOURCES driver.cc fleet.cc plan_cache.cc runner.cc timers.cc timetable.cc
  PUBLIC tablegc_core Threads::Threads
  PRIVATE absl::random_random)
