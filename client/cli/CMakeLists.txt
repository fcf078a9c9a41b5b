# The commands. tablegcd links them too, for those of its own that need no daemon.
tablegc_library(cli
  SOURCES
    change_commands.cc collect.cc collect_view.cc command_line.cc garbage_view.cc history.cc invocation.cc json.cc
    layout.cc sandbox_commands.cc service_commands.cc table_commands.cc table_stream.cc terminal.cc
  PUBLIC absl::function_ref absl::status absl::statusor absl::time
  PRIVATE tablegc_client tablegc_common absl::cord absl::strings CLI11::CLI11 PkgConfig::re2)
target_compile_definitions(tablegc_cli PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")

add_executable(tablegc main.cc)
target_link_libraries(tablegc PRIVATE tablegc_defaults tablegc_cli)
# CLI11 is slow to optimise and runs once. With -O0 the whole program would get this file's slow
# copies of std::string's functions.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -Og)
