# The rooms, in the order in which they may include each other: see scripts/check-layers.
set(sources)
foreach(room database policy judge units survey plan managed marks collect report)
  file(GLOB in_room CONFIGURE_DEPENDS ${room}/*.cc)
  list(APPEND sources ${in_room})
endforeach()

tablegc_library(core
  SOURCES ${sources}
  PUBLIC tablegc_common absl::btree absl::cord absl::flat_hash_map absl::flat_hash_set
    absl::function_ref absl::inlined_vector absl::statusor absl::time
  PRIVATE PkgConfig::re2 absl::strings nlohmann_json::nlohmann_json)
# The JSON library is slow to compile, and only these files need it.
set_source_files_properties(collect/letter.cc survey/list_file.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
