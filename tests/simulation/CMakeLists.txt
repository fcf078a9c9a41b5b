tablegc_test(simulation_test
  SOURCES application.cc belief.cc cluster_test.cc oracle.cc simulation.cc simulation_test.cc
    unit_jobs.cc unit_oracle.cc
  LIBS tablegc_embedded tablegc_simulate absl::strings)
# Its worth is in the number of seeds.
target_compile_options(simulation_test PRIVATE -O1)
