#include "service/postgres/archive/script.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "common/status.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/objects.h"

namespace tablegc::postgres {
namespace {

constexpr int kBitsForStepsOfAnEntry = 20;
constexpr int64_t kLocksOfANewTable =
    6;  // With its TOAST table, that table's index, and its types.

LoadPhase PhaseOf(const DumpEntry& entry) {
  static const std::map<std::string_view, LoadPhase> kPhases = {
      {"TABLE DATA", LoadPhase::kRows},      {"CHECK CONSTRAINT", LoadPhase::kIndexes},
      {"CONSTRAINT", LoadPhase::kIndexes},   {"INDEX", LoadPhase::kIndexes},
      {"INDEX ATTACH", LoadPhase::kIndexes}, {"RULE", LoadPhase::kIndexes},
      {"SEQUENCE SET", LoadPhase::kIndexes}, {"STATISTICS", LoadPhase::kIndexes},
      {"TRIGGER", LoadPhase::kIndexes},      {"FK CONSTRAINT", LoadPhase::kForeignKeys},
      {"POLICY", LoadPhase::kPolicies},      {"ROW SECURITY", LoadPhase::kPolicies},
      {"ACL", LoadPhase::kGrants},           {"MATERIALIZED VIEW DATA", LoadPhase::kRefresh}};
  if (entry.object->type == "SCHEMA") return LoadPhase::kSchema;
  const auto found = kPhases.find(entry.type);
  return found == kPhases.end() ? LoadPhase::kDefinitions : found->second;
}

// Whether a unit must not be restored without this entry. Without such an entry, rows would be
// missing, repeated or visible to more roles. A rule is essential if it gives the real query to a
// view that pg_dump has written as a placeholder.
bool IsEssential(const DumpEntry& entry, const ArchivedUnit& unit) {
  static const std::set<std::string_view> kTypes = {"ROW SECURITY", "SCHEMA",       "SEQUENCE SET",
                                                    "TABLE",        "TABLE ATTACH", "TABLE DATA"};
  if (entry.type == "RULE") return entry.statements.front().starts_with("CREATE OR REPLACE VIEW");
  return kTypes.contains(entry.type) || entry.type == "MATERIALIZED VIEW DATA" ||
         (entry.is_relation() && entry.name == unit.root().name);
}

// Returns the token after the first token that has this text, or null.
const Token* After(const std::vector<Token>& tokens, std::string_view text) {
  const auto found = std::ranges::find(tokens, text, &Token::text);
  return tokens.end() - found > 1 ? &found[1] : nullptr;
}

class ScriptMaker {
 public:
  ScriptMaker(std::map<TableName, TableName> aliases, Linking linking)
      : script_{.aliases = std::move(aliases)}, linking_(linking) {}

  void AddUnit(DumpReader& reader, const ArchivedUnit& archived) {
    ScriptUnit& unit = script_.units.emplace_back(ScriptUnit{&archived});
    const absl::StatusOr<std::vector<UnitEntry>> entries = ReadEntries(reader, archived);
    unit.status = entries.status();
    if (!entries.ok()) return;
    for (const auto& [archive, entry] : *entries) {
      if (!entry->name.schema.empty()) unit.defined.insert(entry->name);
      if (const std::optional<TableName> parent = ParentAttachedTo(*entry))
        partitions_.emplace(*parent, entry->object->name);
    }
    for (const auto& [archive, entry] : *entries) {
      AddEntry(unit, {.unit = script_.units.size() - 1,
                      .archive = archive,
                      .key = entry->id << kBitsForStepsOfAnEntry,
                      .file = &archived.files.at(archive),
                      .entry = entry,
                      .phase = PhaseOf(*entry),
                      .sql = absl::StrJoin(entry->statements, "\n"),
                      .essential = IsEssential(*entry, archived)});
    }
  }

  Script Finish() && {
    std::vector<LoadStep>& steps = script_.steps;
    std::ranges::sort(steps, {}, [](const LoadStep& step) {
      return std::tuple(step.archive, step.entry, step.key);
    });
    // A comment on a foreign key, for example, has to wait for the phase of that key.
    absl::flat_hash_map<std::pair<int64_t, int64_t>, LoadPhase> phases;
    for (LoadStep& step : steps) {
      for (int64_t id : step.entry->needs) {
        const auto needed = phases.find(std::pair(step.archive, id));
        if (needed != phases.end() && needed->second != LoadPhase::kSchema &&
            !step.entry->is_rows())
          step.phase = std::max(step.phase, needed->second);
      }
      phases.try_emplace(std::pair(step.archive, step.entry->id), step.phase);
    }
    std::ranges::stable_sort(steps, {}, &LoadStep::phase);
    for (size_t i = 0; i < steps.size(); ++i) Index(i);
    for (size_t i = 0; i < steps.size(); ++i) Link(i);
    return std::move(script_);
  }

 private:
  void AddEntry(ScriptUnit& unit, LoadStep step) {
    const DumpEntry& entry = *step.entry;
    if (entry.is_rows()) script_.steps.push_back(step);
    if (entry.statements.empty()) return;
    for (const std::string& statement : entry.statements) {
      if (const std::optional<std::string> owner = OwnerSetBy(statement)) unit.roles.insert(*owner);
    }
    if (entry.type == "FUNCTION" || entry.type == "PROCEDURE") {
      unit.names_own_schema |= absl::AsciiStrToLower(step.sql).find(absl::AsciiStrToLower(
                                   unit.archived->root().origin.schema)) != std::string::npos;
    }
    if (entry.type == "ACL" || entry.type == "DEFAULT ACL") return AddGrants(unit, std::move(step));
    if (entry.type == "FK CONSTRAINT") return AddForeignKey(unit, std::move(step));
    // These statements create further objects, such as a multirange or an operator's commutator.
    // Such objects belong to the role that ran the statement, so the statement runs as the owner.
    const bool makes_more =
        entry.type == "OPERATOR" ||
        (entry.type == "TYPE" && step.sql.find(" AS RANGE (") != std::string::npos);
    if (const std::optional<std::string> owner = OwnerSetBy(entry.statements.back());
        makes_more && owner)
      step.sql = fmt::format("SET LOCAL ROLE {}; {} RESET ROLE;", Quote(*owner), step.sql);
    // The CREATE SCHEMA is left out, because the loader has already created the schema.
    if (entry.type == "SCHEMA") step.sql.erase(0, entry.statements.front().size());
    if (entry.type == "POLICY" && step.sql.find(" AS RESTRICTIVE ") != std::string::npos) {
      step.substitute =
          fmt::format("CREATE POLICY {} ON {} AS RESTRICTIVE USING (false);",
                      After(Tokenize(step.sql), "POLICY")->text, Quote(entry.object->name));
    }
    script_.steps.push_back(std::move(step));
  }

  // Each grant is a separate step, so that a role that has been dropped does not make the grants to
  // other roles fail.
  void AddGrants(ScriptUnit& unit, LoadStep step) {
    step.sql.clear();
    bool as_grantor = false;
    for (const std::string& statement : step.entry->statements) {
      if (statement.starts_with("SET SESSION AUTHORIZATION ")) {
        const Token grantor = *After(Tokenize(statement), "AUTHORIZATION");
        unit.roles.insert(grantor.Unquoted());
        step.sql += fmt::format("SET LOCAL ROLE {};", grantor.text);
        as_grantor = true;
      } else if (statement.starts_with("RESET SESSION AUTHORIZATION")) {
        step.sql += "RESET ROLE;";
        as_grantor = false;
      } else {
        step.sql += statement;
      }
      if (as_grantor) continue;
      script_.steps.push_back(step);
      step.sql.clear();
      ++step.key;
    }
  }

  // A foreign key to a table outside the unit is added as NOT VALID, which reads no row. A second
  // step validates the key without blocking anyone. A partitioned table, which pg_dump alters
  // without ONLY, cannot take a NOT VALID key, so it gets the key in one step.
  void AddForeignKey(const ScriptUnit& unit, LoadStep step) {
    const std::string& statement = step.entry->statements.front();
    const TableName referenced = QualifiedNames(statement).back();
    if (!unit.Owns(referenced)) step.locks_outside = referenced;
    if (unit.Owns(referenced) || !statement.starts_with("ALTER TABLE ONLY ") ||
        statement.ends_with(" NOT VALID;") || statement.ends_with(" NOT ENFORCED;")) {
      script_.steps.push_back(std::move(step));
      return;
    }
    step.sql = statement.substr(0, statement.size() - 1) + " NOT VALID;";
    script_.steps.push_back(step);
    step.sql = fmt::format("ALTER TABLE {} VALIDATE CONSTRAINT {};", Quote(step.object().name),
                           After(Tokenize(statement), "CONSTRAINT")->text);
    step.locks_outside = {};
    ++step.key;
    script_.steps.push_back(std::move(step));
  }

  void Index(size_t index) {
    const LoadStep& step = script_.steps[index];
    const DumpEntry& entry = *step.entry;
    first_steps_.try_emplace(std::pair(step.archive, entry.id), index);
    if (!entry.name.table.empty()) definers_.emplace(entry.name, index);
    if (entry.type == "CONSTRAINT" || entry.type == "INDEX")
      indexes_.emplace(entry.object->name, index);
  }

  int64_t CountPartitions(const TableName& parent) const {
    int64_t count = 0;
    for (auto [child, end] = partitions_.equal_range(parent); child != end; ++child)
      count += 1 + CountPartitions(child->second);
    return count;
  }

  // Fills in the steps that this step depends on. A dump records the dependencies among its own
  // entries, and dependencies between files are found by name.
  void Link(size_t index) {
    LoadStep& step = script_.steps[index];
    const DumpEntry& entry = *step.entry;
    const auto need = [&](size_t other) {
      const LoadStep& needed = script_.steps[other];
      const bool comes_last =
          needed.phase == LoadPhase::kSchema && step.phase != LoadPhase::kSchema;
      if (other != index && !comes_last &&
          (linking_ == Linking::kTogether || needed.unit == step.unit))
        step.needs.push_back(other);
    };
    std::vector<int64_t> ids = entry.needs;
    ids.push_back(entry.object->id);
    // Validating a key depends on adding it.
    if (entry.type == "FK CONSTRAINT") ids.push_back(entry.id);
    for (int64_t id : ids) {
      if (const auto found = first_steps_.find(std::pair(step.archive, id));
          found != first_steps_.end())
        need(found->second);
    }

    const std::vector<TableName> mentioned = QualifiedNames(step.sql);
    const std::set<TableName> names(mentioned.begin(), mentioned.end());
    const bool uses_keys =
        entry.type == "FK CONSTRAINT" || step.sql.find("GROUP BY") != std::string::npos;
    const bool reaches_partitions = entry.type == "FK CONSTRAINT" || entry.type == "TRIGGER";
    step.locks = entry.type == "TABLE" || entry.type == "MATERIALIZED VIEW" ? kLocksOfANewTable : 1;
    for (const TableName& old : names) {
      const bool own = script_.units[step.unit].Owns(old);
      const TableName& name = !own && script_.aliases.contains(old) ? script_.aliases.at(old) : old;
      if (definers_.contains(name) && name != entry.object->name) ++step.locks;
      if (reaches_partitions) step.locks += 2 * CountPartitions(name);
      for (const auto* steps : {&definers_, &indexes_}) {
        if (steps == &indexes_ && !uses_keys) continue;
        for (auto [other, end] = steps->equal_range(name); other != end; ++other) {
          if (script_.steps[other->second].archive != step.archive) need(other->second);
        }
      }
    }
  }

  Script script_;
  const Linking linking_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, size_t> first_steps_;  // By archive and entry.
  std::multimap<TableName, size_t> definers_;
  std::multimap<TableName, size_t> indexes_;        // By their tables.
  std::multimap<TableName, TableName> partitions_;  // By their parents.
};

}  // namespace

absl::StatusOr<std::vector<UnitEntry>> ReadEntries(DumpReader& reader, const ArchivedUnit& unit) {
  std::vector<UnitEntry> entries;
  for (const ArchivedTable& member : unit.members) {
    const bool relation = IsRelation(member.id.oid) || CatalogOf(member.id.oid) == kRelationCatalog;
    if (!relation && member.kind != Kind::kSchema) continue;
    const ArchiveFile& file = unit.files.at(member.archive);
    ASSIGN_OR_RETURN(const Contents* contents, reader.ContentsOf(file));
    const std::vector<const DumpEntry*> objects =
        relation ? std::vector{contents->FindRelation(Bare(member.id.oid))}
                 : contents->OtherObjectsIn(member.name.schema);
    if (objects.empty() || objects.front() == nullptr || objects.front()->object != objects.front())
      return absl::DataLossError(fmt::format("{} lacks {}", file.place, Display(member.origin)));
    for (const DumpEntry* object : objects) {
      for (const DumpEntry* entry : contents->EntriesOf(*object))
        entries.push_back({member.archive, entry});
    }
  }
  std::ranges::sort(entries, {},
                    [](const UnitEntry& one) { return std::pair(one.archive, one.entry); });
  return entries;
}

// Before version 14, pg_dump puts the ATTACH PARTITION into the partition's own entry.
std::optional<TableName> ParentAttachedTo(const DumpEntry& entry) {
  if (entry.type != "TABLE ATTACH" && !entry.is_relation()) return std::nullopt;
  for (const std::string& statement : entry.statements) {
    if (statement.starts_with("ALTER TABLE ONLY ") && After(Tokenize(statement), "ATTACH"))
      return QualifiedNames(statement).front();
  }
  return std::nullopt;
}

std::optional<std::string> OwnerSetBy(const std::string& statement) {
  if (!statement.starts_with("ALTER ")) return std::nullopt;
  const std::vector<Token> tokens = Tokenize(statement);
  const size_t count = tokens.size();
  if (count < 4 || tokens[count - 4].text != "OWNER" || tokens[count - 3].text != "TO")
    return std::nullopt;
  return tokens[count - 2].Unquoted();
}

Script MakeScript(DumpReader& reader, std::span<const ArchivedUnit> units,
                  std::map<TableName, TableName> aliases, Linking linking) {
  ScriptMaker maker(std::move(aliases), linking);
  for (const ArchivedUnit& unit : units) maker.AddUnit(reader, unit);
  return std::move(maker).Finish();
}

}  // namespace tablegc::postgres
