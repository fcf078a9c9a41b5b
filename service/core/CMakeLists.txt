tablegc_library(core
  SOURCES
    access.cc attempt.cc calibration.cc collector.cc components.cc confirm.cc cost_model.cc curve.cc
    date_format.cc doctor.cc explain.cc groups.cc judge.cc log.cc managed_database.cc marks.cc
    name.cc pacer.cc pattern.cc plan.cc policy.cc presets.cc progress.cc removal.cc restore.cc
    schedule.cc sizer.cc suggest.cc summary.cc survey.cc table.cc tally.cc ties.cc why.cc window.cc
  PUBLIC tablegc_text fmt::fmt absl::btree absl::cord absl::flat_hash_map absl::flat_hash_set
    absl::function_ref absl::inlined_vector absl::statusor absl::time
  PRIVATE PkgConfig::re2 absl::strings spdlog::spdlog)
