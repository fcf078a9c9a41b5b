# The commands that call the API. service/app makes the program of them.
tablegc_library(commands
  SOURCES
    advice.cc change_commands.cc collect.cc collect_view.cc garbage_view.cc history.cc
    invocation.cc json.cc layout.cc sandbox_commands.cc service_commands.cc table_commands.cc
    terminal.cc upcoming.cc
  PUBLIC tablegc_common absl::function_ref absl::status absl::statusor absl::time
  PRIVATE tablegc_client absl::cord absl::strings PkgConfig::re2)
target_compile_definitions(tablegc_commands PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")

tablegc_library(cli
  SOURCES command_line.cc grammar_changes.cc grammar_collect.cc grammar_sandbox.cc
  PUBLIC tablegc_commands
  PRIVATE tablegc_client absl::strings CLI11::CLI11)
target_compile_definitions(tablegc_cli PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimise and runs once. With -O0 the whole program would get these files' slow
# copies of std::string's functions.
target_compile_options(tablegc_cli PRIVATE -Og)
