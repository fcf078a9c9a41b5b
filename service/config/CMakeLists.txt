# yaml-cpp's target gained its namespace in 0.8.
tablegc_library(config
  SOURCES caller.cc config.cc document.cc mapping.cc rule.cc rule_options.cc scalars.cc value.cc window.cc
  PUBLIC tablegc_core
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> PkgConfig::re2
    absl::strings)
