#include "service/postgres/conninfo.h"

#include <libpq-fe.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "re2/re2.h"

namespace tablegc::postgres {
namespace {

using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

std::map<std::string, std::string> ToMap(const Options& options) {
  std::map<std::string, std::string> values;
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    if (option->val != nullptr) values[option->keyword] = option->val;
  }
  return values;
}

bool IsSecret(const std::string& key) {
  return key.ends_with("password") || key.ends_with("secret") || key.starts_with("scram_");
}

std::map<std::string, std::string> FromEnvironment() {
  return ToMap(Options(PQconndefaults(), PQconninfoFree));
}

}  // namespace

std::string Keyword(const std::string& key, const std::string& value) {
  return fmt::format("{}='{}' ", key, absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"'", "\\'"}}));
}

absl::StatusOr<Conninfo> Conninfo::Parse(const std::string& text) {
  // libpq's own message would quote the text, and so perhaps the password.
  const Options parsed(PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  Conninfo conninfo;
  conninfo.options_ = ToMap(parsed);
  // An unescaped @ or / in a URI's password puts parts of the password into other options, which
  // error messages would then show.
  const auto has = [&](const char* key, const char* pattern) {
    const auto option = conninfo.options_.find(key);
    return option != conninfo.options_.end() && RE2::PartialMatch(option->second, pattern);
  };
  const bool split_password = has("host", "^[^/].*@") || has("port", R"([^\d,\s])") ||
                              RE2::PartialMatch(text, "^postgres(ql)?://[^/@]*:[^/@]*/[^?]*@");
  if (parsed == nullptr || split_password) {
    return Invalid(
        "it is neither a libpq string (host=... user=...) nor a URI (postgresql://user@host/db). "
        "Check the keywords, and the quoting or %-escaping of the password");
  }
  return conninfo;
}

absl::StatusOr<std::vector<Conninfo>> Conninfo::ParseAll(const std::vector<std::string>& texts) {
  std::vector<Conninfo> all;
  for (const std::string& text : texts) {
    ASSIGN_OR_RETURN(all.emplace_back(), Parse(text));
  }
  return all;
}

std::string Conninfo::database() const {
  return options_.contains("dbname") ? options_.at("dbname") : FromEnvironment()["dbname"];
}

// libpq chooses the default database only when it begins to connect.
std::string Conninfo::DefaultDatabase() const {
  if (options_.contains("dbname")) return database();
  const std::unique_ptr<PGconn, decltype(&PQfinish)> attempt(PQconnectStart(Visible().c_str()),
                                                             PQfinish);
  const char* name = PQdb(attempt.get());
  return name == nullptr ? "" : name;
}

std::string Conninfo::Visible() const {
  std::string text;
  for (const auto& [key, value] : options_) {
    if (IsSecret(key)) continue;
    text += RE2::FullMatch(value, R"([^\s'\\]+)") ? fmt::format("{}={} ", key, value)
                                                  : Keyword(key, value);
  }
  if (!text.empty()) text.pop_back();
  return text;
}

bool Conninfo::SameServerAs(const Conninfo& other) const {
  return std::ranges::all_of(
      std::array{"host", "hostaddr", "port", "service"}, [&](const char* key) {
        const auto value = [key](const Conninfo& conninfo) {
          return conninfo.options_.contains(key) ? conninfo.options_.at(key) : "";
        };
        return value(*this) == value(other);
      });
}

std::string Conninfo::For(const std::string& database) const {
  std::map<std::string, std::string> options = options_;
  options["dbname"] = database;
  options["client_encoding"] = "UTF8";
  options.insert({{"fallback_application_name", "tablegc"},
                  {"keepalives_idle", "10"},
                  {"keepalives_interval", "5"},
                  {"keepalives_count", "3"}});
  if (!FromEnvironment().contains("connect_timeout")) options.emplace("connect_timeout", "5");

  std::string text;
  for (const auto& [key, value] : options) text += Keyword(key, value);
  return text;
}

std::string Conninfo::ForProgram(const std::string& database,
                                 const std::string& application) const {
  Conninfo visible = *this;
  std::erase_if(visible.options_, [](const auto& option) { return IsSecret(option.first); });
  visible.options_["application_name"] = application;
  return visible.For(database);
}

std::string Conninfo::password() const {
  const auto found = options_.find("password");
  return found == options_.end() ? "" : found->second;
}

}  // namespace tablegc::postgres
