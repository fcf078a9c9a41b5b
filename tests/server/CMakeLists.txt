# `./dev test --matrix` runs the label `server` on other versions of PostgreSQL.
tablegc_test(server_tests
  SOURCES advice_test.cc application_test.cc archive_dump_test.cc archive_proof_test.cc
    archive_restore_test.cc archive_test.cc bounds_test.cc budget_test.cc by_hand_test.cc
    collect_test.cc dating_test.cc dependency_test.cc detach_killed_test.cc detach_test.cc
    every_day_test.cc evidence_test.cc fleet_test.cc freeing_test.cc idleness_test.cc intent_test.cc isolation_test.cc
    no_daemon_test.cc one_program_test.cc owners_test.cc protections_commands_test.cc protections_registry_test.cc
    protections_test.cc publication_test.cc quarantine_test.cc registry_test.cc relay_test.cc reload_test.cc
    schema_steps_test.cc schema_test.cc
    service_test.cc stall_test.cc standby_test.cc sweep_test.cc tree_steps_test.cc tree_test.cc
    growth_test.cc references_test.cc selection_test.cc use_test.cc
    view_test.cc
  LIBS tablegc_client tablegc_test_support PkgConfig::re2
  LABELS server)
add_dependencies(server_tests tablegc)
target_compile_definitions(server_tests PRIVATE TABLEGC_SOURCE="${PROJECT_SOURCE_DIR}")

tablegc_test(report_tests
  SOURCES finding_test.cc outside_registry_test.cc report_page_test.cc report_test.cc warehouse_test.cc
  LIBS tablegc_client tablegc_test_support
  LABELS server)
add_dependencies(report_tests tablegc)
target_compile_definitions(report_tests PRIVATE TABLEGC_SOURCE="${PROJECT_SOURCE_DIR}")

tablegc_test(owner_tests
  SOURCES guard_test.cc notice_test.cc owner_requests_test.cc record_test.cc review_test.cc signpost_test.cc
  LIBS tablegc_test_support
  LABELS server)
add_dependencies(owner_tests tablegc)
target_compile_definitions(owner_tests PRIVATE TABLEGC_SOURCE="${PROJECT_SOURCE_DIR}")

tablegc_test(extension_tests SOURCES extensions_test.cc LIBS tablegc_test_support)
add_dependencies(extension_tests tablegc)

tablegc_test(contract_tests
  SOURCES back_end.cc contract_relay_test.cc contract_test.cc contract_tree_test.cc
    contract_unit_test.cc lost_counts_test.cc staging_test.cc round_trip_test.cc
  LIBS tablegc_config tablegc_embedded tablegc_test_support
  LABELS server)

tablegc_test(test_mode_tests
  SOURCES production_config_test.cc test_mode_test.cc
  LIBS tablegc_client tablegc_rpc tablegc_test_support)
add_dependencies(test_mode_tests tablegc)
