#include "service/postgres/archive/contents.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "service/postgres/archive/sql_text.h"

namespace tablegc::postgres {
namespace {

using namespace std::string_view_literals;

// An entry of these types is a part of the object that its first statement names first.
constexpr std::array kPartsOfFirstName = {
    "CHECK CONSTRAINT"sv, "CONSTRAINT"sv,   "DEFAULT"sv, "FK CONSTRAINT"sv,     "INDEX"sv,
    "POLICY"sv,           "ROW SECURITY"sv, "RULE"sv,    "SEQUENCE OWNED BY"sv, "SEQUENCE SET"sv,
    "TRIGGER"sv};
// An entry of these types is a part of the object that its first statement names last.
constexpr std::array kPartsOfLastName = {"INDEX ATTACH"sv, "STATISTICS"sv};
// An entry of these types is a part of the first entry that it depends on.
constexpr std::array kPartsOfFirstNeed = {"ACL"sv, "COMMENT"sv, "DEFAULT ACL"sv,
                                          "SECURITY LABEL"sv};

bool IsAmong(std::string_view type, const auto& types) {
  return std::ranges::count(types, type) > 0;
}

std::vector<TableName> NamesIn(const DumpEntry& entry) {
  return entry.statements.empty() ? std::vector<TableName>()
                                  : QualifiedNames(entry.statements.front());
}

TableName NameCreatedBy(const DumpEntry& entry) {
  const std::vector<TableName> names = NamesIn(entry);
  if (names.empty()) return {};
  // The sequence of an identity column is created by an ALTER TABLE, which names the table first.
  if (entry.type == "SEQUENCE") return names.back();
  // An index is in the schema of its table, and the index of a constraint has the constraint's
  // name.
  if (entry.type == "INDEX" || entry.type == "CONSTRAINT") {
    const std::vector<Token> tokens = Tokenize(entry.statements.front());
    const auto keyword = std::ranges::find(tokens, entry.type, &Token::text);
    return tokens.end() - keyword > 1 ? TableName{names.front().schema, keyword[1].Unquoted()}
                                      : TableName{};
  }
  const bool creates =
      entry.statements.front().starts_with("CREATE ") && !IsAmong(entry.type, kPartsOfFirstName);
  return creates ? names.front() : TableName{};
}

// Since PostgreSQL 18, a NOT NULL constraint has a name. pg_dump leaves the name out if it is
// TABLE_COLUMN_not_null. The server would then choose another name if any table in the schema has
// a constraint with that one, as a copy made with LIKE does. So this puts the names back.
std::string WithNotNullNames(const std::string& create, const std::string& table) {
  const std::vector<Token> tokens = Tokenize(create);
  std::string result;
  std::string_view::iterator copied = create.data();
  int depth = 0;
  size_t element = 0;  // The first token of the present column or constraint.
  for (size_t i = 2; i + 2 < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (text == "(" || text == "[") ++depth;
    if (text == ")" || text == "]") --depth;
    if (depth != 1) continue;
    if (text == "(" || text == ",") element = i + 1;
    if (text != "NOT" || tokens[i + 1].text != "NULL" || tokens[i - 2].text == "CONSTRAINT")
      continue;
    // An inherited column gets the form NOT NULL column.
    const Token& column = tokens[i == element ? i + 2 : element];
    result.append(copied, text.begin());
    result += fmt::format("CONSTRAINT {} ",
                          Quote(fmt::format("{}_{}_not_null", table, column.Unquoted())));
    copied = text.begin();
  }
  return result.append(copied);
}

}  // namespace

std::optional<int64_t> EntryAnnouncedBy(std::string_view comment) {
  constexpr std::string_view kStart = "-- TOC entry ";
  if (!comment.starts_with(kStart)) return std::nullopt;
  return std::strtoll(std::string(comment.substr(kStart.size())).c_str(), nullptr, 10);
}

Contents::Contents(std::string_view listing) {
  // The type is followed by one of our schemas or by a dash, and neither starts with a capital.
  static const RE2 kEntry(R"((\d+); \d+ (\d+) ([A-Z ]+) [^A-Z].*)", RE2::Latin1);
  static const RE2 kVersion(R"(;\s+Dumped from database version: (\d+).*)", RE2::Latin1);
  static const RE2 kNeeds(R"(;\s+depends on:([ 0-9]+))", RE2::Latin1);
  for (const std::string& line :
       std::vector<std::string>(absl::StrSplit(std::string(listing), '\n'))) {
    if (entries_.empty()) RE2::FullMatch(line, kVersion, &server_major_);
    DumpEntry entry;
    if (RE2::FullMatch(line, kEntry, &entry.id, &entry.oid, &entry.type)) {
      entries_.push_back(std::move(entry));
    } else if (std::string ids; !entries_.empty() && RE2::FullMatch(line, kNeeds, &ids)) {
      for (const std::string& id :
           std::vector<std::string>(absl::StrSplit(ids, ' ', absl::SkipEmpty())))
        entries_.back().needs.push_back(std::stoll(id));
    }
  }
  for (DumpEntry& entry : entries_) {
    by_id_[entry.id] = &entry;
    if (entry.is_relation() || entry.type == "SEQUENCE") relations_[entry.oid] = &entry;
  }
}

std::string Contents::ListOfDefinitions() const {
  std::string list;
  for (const DumpEntry& entry : entries_) {
    if (!entry.is_rows()) list += fmt::format("{};\n", entry.id);
  }
  return list;
}

// A semicolon inside a rule or a BEGIN ATOMIC body also ends a "statement" here. That does no harm,
// since the statements of such an entry are always sent together.
void Contents::ReadStatements(std::string_view script) {
  std::map<std::string, std::string> settings;  // pg_restore prints a setting only when it changes.
  bool escapes = false;                         // A backslash is special in the dump's strings.
  DumpEntry* entry = nullptr;
  std::string statement;
  std::string_view::iterator copied = script.begin();
  while (const std::optional<Token> token = TakeToken(script)) {
    if (token->type == Token::Type::kComment) {
      const std::optional<int64_t> id = EntryAnnouncedBy(token->text);
      if (!id) continue;
      entry = by_id_.contains(*id) ? by_id_.at(*id) : nullptr;
      for (const auto& [name, setting] : settings) {
        if (entry) entry->settings += setting;
      }
      continue;
    }
    if (!statement.empty()) statement.append(copied, token->text.begin());
    if (escapes && token->text.starts_with('\'') && token->text.find('\\') != std::string::npos &&
        !statement.ends_with('E')) {
      statement += 'E';
    }
    statement += token->text;
    copied = script.begin();
    if (token->text != ";") continue;
    if (statement.starts_with("SET default_")) {
      settings[statement.substr(0, statement.find('='))] = "SET LOCAL" + statement.substr(3);
    } else if (entry != nullptr) {
      entry->statements.push_back(statement);
    } else {
      escapes |= statement == "SET standard_conforming_strings = off;";
    }
    statement.clear();
  }
}

void Contents::AddDefinitions(std::string_view script) {
  ReadStatements(script);
  for (DumpEntry& entry : entries_) {
    entry.name = NameCreatedBy(entry);
    if (server_major_ >= 18 && entry.type.ends_with("TABLE") && !entry.statements.empty())
      entry.statements.front() = WithNotNullNames(entry.statements.front(), entry.name.table);
    if (entry.is_relation() ||
        IsAmong(entry.type, std::array{"CONSTRAINT"sv, "DOMAIN"sv, "INDEX"sv, "SEQUENCE"sv}))
      by_name_[entry.name] = &entry;
  }
  for (DumpEntry& entry : entries_) {
    parts_[ObjectOf(entry)].push_back(&entry);
    if (entry.object == &entry && !entry.is_relation() && entry.type != "SEQUENCE" &&
        entry.type != "STATISTICS")
      others_.emplace(entry.name.schema, &entry);
  }
}

const DumpEntry* Contents::ObjectOf(DumpEntry& entry) {
  if (entry.object != nullptr) return entry.object;
  entry.object = &entry;
  if (DumpEntry* whole = WholeOf(entry)) entry.object = ObjectOf(*whole);
  return entry.object;
}

// Returns the entry that `entry` is directly a part of, or null.
DumpEntry* Contents::WholeOf(const DumpEntry& entry) {
  const auto find = [](const auto& map, const auto& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
  };
  if (entry.is_rows() || entry.type == "MATERIALIZED VIEW DATA") return find(relations_, entry.oid);
  if (IsAmong(entry.type, kPartsOfFirstNeed))
    return entry.needs.empty() ? nullptr : find(by_id_, entry.needs.front());
  if (entry.type == "SEQUENCE") {
    for (int64_t id : entry.needs) {
      if (DumpEntry* table = find(by_id_, id); table && table->is_relation()) return table;
    }
  }
  const std::vector<TableName> names = NamesIn(entry);
  if (names.empty()) return nullptr;
  if (IsAmong(entry.type, kPartsOfFirstName)) return find(by_name_, names.front());
  if (IsAmong(entry.type, kPartsOfLastName)) return find(by_name_, names.back());
  return entry.type == "TABLE ATTACH" && names.size() > 1 ? find(by_name_, names[1]) : nullptr;
}

const DumpEntry* Contents::FindRelation(uint32_t oid) const {
  return relations_.contains(oid) ? relations_.at(oid) : nullptr;
}

std::vector<const DumpEntry*> Contents::OtherObjectsIn(const std::string& schema) const {
  std::vector<const DumpEntry*> objects;
  for (auto [other, end] = others_.equal_range(schema); other != end; ++other)
    objects.push_back(other->second);
  return objects;
}

}  // namespace tablegc::postgres
