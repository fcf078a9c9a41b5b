#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {

absl::StatusOr<std::optional<StoredModel>> PostgresStore::LoadModel() {
  std::optional<StoredModel> model;
  if (version_ == 0) return model;
  RETURN_IF_ERROR(session_.Query(
      "SELECT fingerprint, samples, key, value FROM tablegc.model, jsonb_each_text(coefficients)",
      {}, [&](Row& row) {
        StoredModel heading = {row.Text(), row.Int()};
        if (!model) model = std::move(heading);
        model->coefficients.insert({row.Text(), row.Real()});
      }));
  if (!model) return model;
  RETURN_IF_ERROR(session_.Query(sql::kLoadTimings, {}, [&](Row& row) {
    const bool probe = row.Bool();
    const std::optional<Action> action = row.Enum<Action>();
    if (!action) return;
    const Footprint size = {row.Int(), row.Int(), row.Int(), row.Int(), row.Int(), row.Int()};
    (probe ? model->probes : model->batches)
        .push_back(
            {{size, *action, row.Bool(), row.Real()},
             {absl::Seconds(row.Real()), absl::Seconds(row.Real()), absl::Seconds(row.Real())}});
  }));
  return model;
}

absl::Status PostgresStore::Execute(const record::SaveModel& save) {
  const StoredModel& model = save.model;
  Columns coefficients;
  for (const auto& [term, value] : model.coefficients) coefficients.AddRow(term, value);
  Columns timings(13);
  for (const bool probe : {true, false}) {
    for (const auto& [load, timing] : probe ? model.probes : model.batches) {
      const Footprint& size = load.footprint;
      timings.AddRow(probe, load.action, size.tables, size.objects, size.files, size.pages,
                     size.siblings, size.renamed, load.live, load.parallel,
                     absl::ToDoubleSeconds(timing.work), absl::ToDoubleSeconds(timing.commit),
                     absl::ToDoubleSeconds(timing.checks));
    }
  }
  return session_.Execute(sql::kSaveModel,
                          {model.fingerprint, model.samples, coefficients, timings});
}

}  // namespace tablegc::postgres
