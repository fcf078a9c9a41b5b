#pragma once

#include "service/core/database/catalog.h"
#include "service/postgres/headroom.h"
#include "service/postgres/mentions.h"
#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

class PostgresCatalog final : public Catalog {
 public:
  PostgresCatalog(Session& session, Standbys& standbys, HeadroomGauge& gauge,
                  MentionReader& mentions)
      : session_(session), standbys_(standbys), gauge_(gauge), mentions_(mentions) {}

  absl::StatusOr<Server> ReadServer() override;
  absl::StatusOr<ServerLoad> ReadServerLoad() override;
  absl::StatusOr<Health> ReadHealth() override;
  absl::StatusOr<std::vector<Schema>> Schemas() override;
  absl::StatusOr<std::vector<Oid>> Find(Lookup lookup, std::span<const TableName> names) override;
  absl::StatusOr<std::vector<Oid>> List(const Listing& listing) override;
  absl::StatusOr<std::vector<Table>> Tables(Oids oids, Wanted wanted) override;
  absl::StatusOr<Inspection> Inspect(Oids tables, Depth depth) override;
  absl::StatusOr<std::vector<Blocker>> Blockers(Oids tables) override;
  absl::StatusOr<Profiles> ReadProfiles(Oids objects) override;
  absl::StatusOr<std::vector<std::string>> FindUnseenStandbys() override {
    return standbys_.FindUnseen(session_);
  }
  absl::StatusOr<Mentions> ReadMentions() override { return mentions_.Read(session_); }
  absl::StatusOr<int> DumpPid() override;

 private:
  Session& session_;
  Standbys& standbys_;
  HeadroomGauge& gauge_;
  MentionReader& mentions_;
};

}  // namespace tablegc::postgres
