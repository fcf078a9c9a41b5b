#include "client/cli/advice.h"

#include "client/cli/words.h"
#include "client/client.h"

namespace tablegc::cli {
namespace {

std::vector<Remedy> FromProto(const google::protobuf::RepeatedPtrField<v1::Remedy>& remedies) {
  std::vector<Remedy> known;
  for (const v1::Remedy& remedy : remedies) {
    if (const auto kind =
            FromName<RemedyKind>(absl::StrReplaceAll(Word(remedy.kind()), {{" ", "_"}})))
      known.push_back({*kind, remedy.table(), remedy.whole_schema(), remedy.table_id(),
                       remedy.rule(), remedy.run_id()});
  }
  return known;
}

}  // namespace

std::vector<std::string> InWords(const google::protobuf::RepeatedPtrField<v1::Remedy>& remedies,
                                 Reader reader) {
  std::vector<std::string> sentences;
  for (const Remedy& remedy : FromProto(remedies)) sentences.push_back(InWords(remedy, reader));
  return sentences;
}

std::string InWords(const v1::Advice& advice, Reader reader) {
  return InWords(Advice{advice.cause(), FromProto(advice.remedies())}, reader);
}

std::string InWords(const absl::Status& error, Reader reader) {
  const std::optional<v1::Advice> advice = client::AdviceOf(error);
  return advice ? InWords(*advice, reader) : std::string(error.message());
}

}  // namespace tablegc::cli
