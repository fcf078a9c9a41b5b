#include "service/config/document.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/status.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/exceptions.h"
#include "yaml-cpp/parser.h"

namespace tablegc::config {
namespace {

constexpr size_t kMaxDepth = 16;
constexpr size_t kMaxTreeBytes = size_t{16} << 20;

size_t BytesOf(const Node& node) {
  size_t bytes = sizeof(Node) + node.text.size();
  for (const Node& child : node.children) bytes += BytesOf(child);
  return bytes;
}

// Builds the tree from the parser's events, because yaml-cpp's own tree would let an alias contain
// itself, and has no bounds. The only way to stop the parser is to throw.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view source) : source_(source) {}

  Node TakeRoot() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ > 2) throw YAML::ParserException(mark, kSeveralDocuments);
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty()) return;  // A blank document, as after a closing ---.
    Open(mark, "", anchor, {});
    Close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    // A block after | or > ends in a line break. The break is removed here, because ReadText takes
    // trailing white space for the sign of an unclosed quote.
    const std::string_view start = source_.substr(std::min<size_t>(mark.pos, source_.size()), 1);
    const std::string text =
        start == "|" || start == ">" ? value.substr(0, value.find_last_not_of(" \n") + 1) : value;
    Open(mark, tag, anchor, {.kind = Node::Kind::kScalar, .text = text, .quoted = tag == "!"});
    Close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) throw YAML::ParserException(mark, "an alias contains itself");
    Open(mark, "", YAML::NullAnchor, target->second);
    Close();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(mark, tag, anchor, {.kind = Node::Kind::kList});
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(mark, tag, anchor, {.kind = Node::Kind::kMapping});
  }
  void OnMapEnd() override { Close(); }

 private:
  static constexpr const char* kSeveralDocuments =
      "the file has several YAML documents. Remove the --- between them";

  void Open(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor, Node node) {
    const auto refuse_if = [&mark](bool wrong, const char* why) {
      if (wrong) throw YAML::ParserException(mark, why);
    };
    bytes_ += BytesOf(node);
    refuse_if(documents_ > 1, kSeveralDocuments);
    refuse_if(open_.size() >= kMaxDepth, "this is nested too deeply to be a configuration");
    refuse_if(bytes_ > kMaxTreeBytes,
              "the file has too many values, once its aliases are expanded");
    refuse_if(tag.size() > 1,
              "YAML reads a leading ! as a tag. Quote the value; to spare tables, use exclude");
    node.line = mark.line + 1;
    open_.emplace_back(std::move(node), anchor);
  }

  void Close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    (open_.empty() ? root_ : open_.back().first.children.emplace_back()) = std::move(node);
  }

  const std::string_view source_;
  Node root_;
  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  size_t bytes_ = 0;
  int documents_ = 0;
};

// yaml-cpp does not end a line at a lone CR, so a comment would hide what follows it. Text with
// zero bytes is UTF-16, which yaml-cpp decodes.
std::string WithLineFeeds(const std::string& text) {
  if (text.find('\0') != std::string::npos) return text;
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

// Says what the writer is likely to have done, and leaves out what yaml-cpp quotes after a colon.
std::string Explain(const std::string& message) {
  namespace yaml = YAML::ErrorMsg;
  std::string cause = message.substr(0, message.find(':'));
  const auto is = [&cause](auto... known) {
    return (std::string_view(known).starts_with(cause) || ...);
  };
  if (is(yaml::UNKNOWN_ANCHOR, yaml::ALIAS_NOT_FOUND, yaml::CHAR_IN_ALIAS)) {
    return R"(YAML reads a leading * as an alias. Quote the pattern, as in "*_tmp")";
  }
  if (is(yaml::INVALID_ESCAPE, yaml::INVALID_HEX, yaml::INVALID_UNICODE)) {
    return R"(a backslash is special between double quotes. Use single ones, as in 'tmp_\d+')";
  }
  if (is(yaml::END_OF_MAP, yaml::END_OF_MAP_FLOW, yaml::END_OF_SEQ, yaml::END_OF_SEQ_FLOW,
         yaml::MAP_VALUE, yaml::MAP_KEY, yaml::BLOCK_ENTRY, yaml::FLOW_END, yaml::UNKNOWN_TOKEN,
         yaml::EOF_IN_SCALAR, yaml::DOC_IN_SCALAR)) {
    return fmt::format(
        "this is not valid YAML ({}). Look here and just above for a tab or a no-break space, "
        "uneven indentation, an open bracket or quote, or a value with ? : [ or {{ and no quotes",
        cause);
  }
  return cause;
}

}  // namespace

absl::StatusOr<Node> ParseDocument(const std::string& text, std::string_view path) {
  const std::string source = WithLineFeeds(std::string(absl::StripPrefix(text, "\xEF\xBB\xBF")));
  std::istringstream stream(source);
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    return Invalid("{}:{}: {}", path, error.mark.line + 1, Explain(error.msg));
  }
  return builder.TakeRoot();
}

}  // namespace tablegc::config
