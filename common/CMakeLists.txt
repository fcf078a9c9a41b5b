# This library is installed, because the client library links it.
tablegc_library(text
  SOURCES text/file.cc text/name_list.cc text/printable.cc text/secrets.cc text/spelling.cc
    text/units.cc
  PUBLIC absl::status absl::statusor absl::time
  PRIVATE absl::cleanup absl::int128 absl::strings fmt::fmt ICU::uc PkgConfig::re2)

tablegc_library(common
  SOURCES log.cc name.cc remedy.cc
  PUBLIC tablegc_text fmt::fmt
  PRIVATE absl::cord absl::strings spdlog::spdlog)
