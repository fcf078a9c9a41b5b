add_subdirectory(buffer)

tablegc_library(embedded
  SOURCES
    bound.cc catalog.cc cluster.cc database.cc hierarchy.cc lock_table.cc records.cc relations.cc
    sandbox.cc session.cc store.cc without_sql.cc
  PUBLIC tablegc_core
  PRIVATE tablegc_buffer absl::inlined_vector absl::node_hash_map absl::strings PkgConfig::re2)

tablegc_library(simulate SOURCES simulate.cc PUBLIC absl::statusor
  PRIVATE tablegc_buffer tablegc_core absl::strings)
