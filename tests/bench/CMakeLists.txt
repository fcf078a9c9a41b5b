# `./dev bench` builds and runs these.
tablegc_library(workbench
  SOURCES application.cc partitions.cc usage.cc workbench.cc
  PUBLIC tablegc_test_support Threads::Threads
  PRIVATE absl::strings)
target_compile_options(tablegc_workbench PRIVATE -O0)

foreach(scene drop pool live scale plans references trees schemas registry fleet overload growth guard churn)
  add_executable(bench_${scene} ${scene}.cc)
  target_link_libraries(bench_${scene} PRIVATE tablegc_defaults tablegc_client tablegc_workbench)
  target_compile_options(bench_${scene} PRIVATE -O0)
  add_dependencies(bench_${scene} tablegc)
  set_target_properties(bench_${scene} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endforeach()
target_compile_definitions(bench_drop PRIVATE TABLEGC_CHART="${PROJECT_BINARY_DIR}/bench/drop-rates.svg")

target_link_libraries(bench_overload PRIVATE tablegc_crowd)

include(embedded.cmake)
