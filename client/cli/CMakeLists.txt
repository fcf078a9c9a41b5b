# The commands that call the API. service/app makes the program of them.
tablegc_library(cli
  SOURCES
    advice.cc change_commands.cc collect.cc collect_view.cc command_line.cc garbage_view.cc history.cc
    invocation.cc json.cc layout.cc sandbox_commands.cc service_commands.cc table_commands.cc
    table_stream.cc terminal.cc
  PUBLIC tablegc_common absl::function_ref absl::status absl::statusor absl::time
  PRIVATE tablegc_client absl::cord absl::strings CLI11::CLI11 PkgConfig::re2)
target_compile_definitions(tablegc_cli PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")

# CLI11 is slow to optimise and runs once. With -O0 the whole program would get this file's slow
# copies of std::string's functions.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -Og)
