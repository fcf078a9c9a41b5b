#include "service/rpc/authenticator.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <utility>

#include "common/log.h"
#include "common/remedy.h"
#include "common/status.h"
#include "common/text/secrets.h"
#include "re2/re2.h"

namespace tablegc::rpc {
namespace {

// Compares in constant time, so that the time does not reveal where two secrets differ.
bool SameSecret(const std::string& a, const std::string& b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

absl::Status Authenticator::Set(std::vector<Caller> callers) {
  std::map<std::string, std::string> holders;
  for (const Caller& caller : callers) {
    if (caller.token_file.empty()) continue;
    const auto tokens = text::ReadTokens(caller.token_file);
    if (!tokens.ok()) return Invalid("token_file of {}: {}", caller.name, Message(tokens.status()));
    for (const std::string& token : *tokens) {
      const std::string& holder = holders.emplace(token, caller.name).first->second;
      if (holder != caller.name) {
        return Invalid("{} and {} share a token. Give each its own", holder, caller.name);
      }
    }
  }
  const std::lock_guard lock(mutex_);
  callers_ = std::make_shared<const std::vector<Caller>>(std::move(callers));
  return absl::OkStatus();
}

std::shared_ptr<const std::vector<Caller>> Authenticator::callers() {
  const std::lock_guard lock(mutex_);
  return callers_;
}

bool Authenticator::HasToken(const Caller& caller, const std::string& token) {
  if (!caller.stand_in_token.empty() && caller.stand_in_token == token) return true;
  if (caller.token_file.empty()) return false;
  const auto tokens = text::ReadTokens(caller.token_file);
  if (const std::lock_guard lock(mutex_);
      std::exchange(last_reads_[caller.name], tokens.status()) != tokens.status() && !tokens.ok()) {
    Log(LogLevel::kError, {.caller = caller.name}, "{} is locked out: {}", caller.name,
        Message(tokens.status()));
  }
  return tokens.ok() && std::any_of(tokens->begin(), tokens->end(),
                                    [&](const std::string& own) { return SameSecret(own, token); });
}

absl::StatusOr<std::optional<Caller>> Authenticator::Identify(const Proof& proof) {
  static constexpr LazyRE2 kBearer = {R"((?i)bearer +(\S+) *)"};
  const std::shared_ptr<const std::vector<Caller>> known = callers();
  if (known->empty()) return std::nullopt;

  std::string token;
  if (proof.authorization && !RE2::FullMatch(*proof.authorization, *kBearer, &token)) {
    return absl::UnauthenticatedError("the authorization header must read: Bearer TOKEN");
  }
  const auto& names = proof.certificate_names;
  std::vector<const Caller*> matches;
  for (const Caller& caller : *known) {
    const bool named = !caller.certificate_name.empty() &&
                       std::count(names.begin(), names.end(), caller.certificate_name) > 0;
    if (token.empty() ? named : HasToken(caller, token)) matches.push_back(&caller);
  }
  if (matches.size() == 1) return *matches.front();
  if (matches.empty() && token.empty() && names.empty())
    return WithRemedy(absl::UnauthenticatedError("the service needs a token"),
                      {RemedyKind::kGiveToken});
  return absl::UnauthenticatedError(
      !matches.empty() ? "these credentials fit several callers. Give each its own"
      : !token.empty()
          ? "the token is not one of the service's callers'"
          : "no name in this certificate is a caller's certificate_name, and no token was given");
}

}  // namespace tablegc::rpc
