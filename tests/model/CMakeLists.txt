tablegc_test(model_tests
  SOURCES archives.cc catalog.cc dump.cc extras.cc garbage.cc history.cc menagerie.cc model_test.cc oracle.cc
    play.cc registry.cc scene.cc schemas.cc sight.cc users.cc ways_in.cc world.cc
    stories/idleness.cc stories/number_bounds.cc stories/quarantine.cc stories/renames.cc
    stories/rights.cc stories/stock.cc stories/story.cc stories/time_bounds.cc stories/writer.cc
  LIBS tablegc_test_support PkgConfig::re2
  LABELS server)
add_dependencies(model_tests tablegc)
