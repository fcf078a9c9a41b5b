#include "service/postgres/archive/plain_script.h"

#include <algorithm>

#include "common/status.h"
#include "fmt/ranges.h"
#include "service/postgres/archive/sql_text.h"

namespace tablegc::postgres {
namespace {

using Tokens = std::span<const Token>;

std::string_view TextOf(Tokens tokens) {
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

// The items between the commas in the first pair of parentheses.
std::vector<Tokens> ListedIn(Tokens tokens) {
  std::vector<Tokens> items;
  int depth = 0;
  size_t start = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (depth == 1 && (text == "," || text == ")")) {
      if (i > start) items.push_back(tokens.subspan(start, i - start));
      if (text == ")") break;
      start = i + 1;
    } else if (text == "(" || text == "[") {
      if (++depth == 1) start = i + 1;
    } else if (text == ")" || text == "]") {
      --depth;
    }
  }
  return items;
}

// Returns the type if it is built in, and otherwise text. Types such as regclass also become text,
// because their values name objects that may no longer exist.
std::string PlainType(Tokens type) {
  const std::string_view text = type.empty() ? "" : TextOf(type);
  const bool needs_nothing = !text.empty() && QualifiedNames(text).empty() &&
                             !text.starts_with("reg") && !text.starts_with("aclitem");
  return needs_nothing ? std::string(text) : "text";
}

class PlainScriptMaker {
 public:
  PlainScriptMaker(Script& script, const std::vector<UnitEntry>& entries)
      : script_(script), entries_(entries) {
    for (const auto& [archive, entry] : entries) {
      if (entry->type == "TABLE") tables_[entry->name] = entry;
      if (const std::optional<TableName> parent = ParentAttachedTo(*entry))
        parents_[entry->object->name] = *parent;
    }
  }

  void AddSteps() {
    for (const auto& [archive, entry] : entries_) {
      const bool top = entry->type == "TABLE" && !parents_.contains(entry->name);
      if (top) {
        std::vector<std::string> columns;
        std::set<std::string> seen;
        AddColumns(*entry, columns, seen);
        script_.units.back().defined.insert(entry->name);
        Add(archive, *entry, LoadPhase::kDefinitions).sql =
            fmt::format("CREATE TABLE {} ({});", Quote(entry->name), fmt::join(columns, ", "));
      }
      if (top || entry->type == "SCHEMA") AddOwner(archive, *entry);
      if (!entry->is_rows()) continue;
      TableName& table = Add(archive, *entry, LoadPhase::kRows).plain_table = entry->object->name;
      while (parents_.contains(table)) table = parents_.at(table);
    }
  }

 private:
  LoadStep& Add(int64_t archive, const DumpEntry& entry, LoadPhase phase) {
    return script_.steps.emplace_back(
        LoadStep{.unit = script_.units.size() - 1,
                 .archive = archive,
                 .key = entry.id,
                 .file = &script_.units.back().archived->files.at(archive),
                 .entry = &entry,
                 .phase = phase,
                 .locks = 6,
                 .essential = true});
  }

  void AddOwner(int64_t archive, const DumpEntry& entry) {
    for (const std::string& statement : entry.statements) {
      const std::optional<std::string> owner = OwnerSetBy(statement);
      if (!owner) continue;
      script_.units.back().roles.insert(*owner);
      LoadStep& step =
          Add(archive, entry, entry.type == "SCHEMA" ? LoadPhase::kSchema : LoadPhase::kIndexes);
      step.key = -entry.id;
      step.sql = statement;
      step.essential = false;
    }
  }

  // A dump has no values for a generated column, so the plain table goes without it.
  void AddColumns(const DumpEntry& table, std::vector<std::string>& columns,
                  std::set<std::string>& seen) const {
    static const std::set<std::string_view> kEndsOfAType = {"CHECK",   "COLLATE",   "CONSTRAINT",
                                                            "DEFAULT", "GENERATED", "NOT"};
    const std::vector<Token> tokens = Tokenize(table.statements.front());
    for (Tokens parent :
         ListedIn({std::ranges::find(tokens, "INHERITS", &Token::text), tokens.end()})) {
      const auto found = tables_.find(QualifiedNames(TextOf(parent)).front());
      if (found != tables_.end()) AddColumns(*found->second, columns, seen);
    }
    // CopyInto() adds the columns of a typed table.
    if (std::ranges::count(tokens, "OF", &Token::text) > 0) return;
    for (Tokens column : ListedIn(tokens)) {
      const auto end = std::ranges::find_if(
          column, [](const Token& token) { return kEndsOfAType.contains(token.text); });
      if (end == column.begin() || std::ranges::count(column, "GENERATED", &Token::text) > 0 ||
          !seen.insert(column.front().Unquoted()).second) {
        continue;
      }
      columns.push_back(
          fmt::format("{} {}", column.front().text, PlainType({column.begin() + 1, end})));
    }
  }

  Script& script_;
  const std::vector<UnitEntry>& entries_;
  std::map<TableName, const DumpEntry*> tables_;
  std::map<TableName, TableName> parents_;
};

}  // namespace

Script MakePlainScript(DumpReader& reader, std::span<const ArchivedUnit> units) {
  Script script;
  for (const ArchivedUnit& archived : units) {
    ScriptUnit& unit = script.units.emplace_back(ScriptUnit{&archived});
    const absl::StatusOr<std::vector<UnitEntry>> entries = ReadEntries(reader, archived);
    const Kind kind = archived.root().kind;
    unit.status = kind == Kind::kTable || kind == Kind::kSchema
                      ? entries.status()
                      : Refused("an archive has no rows of a {}", TraitsOf(kind).noun);
    if (unit.status.ok()) PlainScriptMaker(script, *entries).AddSteps();
  }
  std::ranges::stable_sort(
      script.steps, {}, [](const LoadStep& step) { return std::pair(step.phase, step.archive); });
  return script;
}

std::string CopyInto(const TableName& table, const std::string& copy_statement) {
  const std::vector<Token> tokens = Tokenize(copy_statement);
  std::vector<std::string_view> columns;
  for (Tokens column : ListedIn(tokens)) columns.push_back(column.front().text);
  if (columns.empty()) return fmt::format("COPY {} FROM stdin;", Quote(table));
  return fmt::format("ALTER TABLE {0} ADD IF NOT EXISTS {1} text; COPY {0} ({2}) FROM stdin;",
                     Quote(table), fmt::join(columns, " text, ADD IF NOT EXISTS "),
                     fmt::join(columns, ", "));
}

}  // namespace tablegc::postgres
