#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <istream>
#include <map>
#include <optional>
#include <set>
#include <streambuf>

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"

namespace glossa {
namespace {

std::size_t weight(const Yaml& node, std::size_t depth) {
  if (depth > kMaxYamlDepth) return kMaxYamlAliasBytes + 1;
  std::size_t bytes = sizeof(Yaml) + node.key.size() + node.scalar.size();
  for (const Yaml& child : node.children) bytes += weight(child, depth + 1);
  return bytes;
}

// Pairs up the alternating keys and values that a map was read as, and expands its merge keys.
std::vector<Yaml> pair_up(std::vector<Yaml> flat) {
  std::vector<Yaml> entries;
  std::vector<Yaml> merged;
  std::set<std::string> seen;
  for (std::size_t i = 0; i + 1 < flat.size(); i += 2) {
    Yaml& value = flat[i + 1];
    value.key = flat[i].text();
    value.key_span = flat[i].span;
    if (value.kind == Yaml::Kind::Null) value.span = value.key_span;
    if (value.key == "<<") {
      for (const Yaml& map : value.kind == Yaml::Kind::List ? value.children : std::vector{value}) {
        merged.insert(merged.end(), map.entries().begin(), map.entries().end());
      }
    } else if (seen.insert(value.key).second) {
      entries.push_back(std::move(value));
    } else {
      throw invalid(fmt::format("the key '{}' is given twice", value.key), value.key_span)
          .hint("remove one, or start a new list item with '- '");
    }
  }
  for (Yaml& entry : merged) {
    if (seen.insert(entry.key).second) entries.push_back(std::move(entry));
  }
  return entries;
}

// Hands the parser its text. What stands in brackets might be a key, so the parser holds all of it before it gives an
// event, at some 250 bytes for each bracket and comma.
class Feed final : public std::streambuf {
 public:
  explicit Feed(std::string_view text) : rest_(text) {}

  void note_event() { held_ = 0; }

 private:
  int_type underflow() override {
    constexpr std::size_t kPieceBytes = 4096;
    constexpr std::ptrdiff_t kMaxHeld = 1'000'000;
    piece_ = rest_.substr(0, kPieceBytes);
    rest_.remove_prefix(piece_.size());
    held_ += std::ranges::count_if(piece_, [](char c) { return c == '[' || c == '{' || c == ','; });
    if (held_ > kMaxHeld) {
      throw Error(ErrorKind::Limit, fmt::format("YAML in brackets has more than {} values", kMaxHeld))
          .hint("split it, or write it with indentation");
    }
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
  }

  std::string_view rest_;
  std::string piece_;
  std::ptrdiff_t held_ = 0;
};

// Builds the tree from the parser's events.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const Source& source, Feed& feed) : source_(source), feed_(feed) {}

  Yaml take() { return std::move(root_); }

  Span token_at(const YAML::Mark& mark) const {
    const std::string& text = source_.text();
    const std::size_t begin = std::min<std::size_t>(std::max(mark.pos, 0), text.size());
    return source_.span(begin, std::min(text.find_first_of(" :\r\n", begin + 1), text.size()));
  }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.span = token_at(mark)}, anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    add({.kind = Yaml::Kind::Scalar, .span = scalar_at(mark, value), .scalar = value, .quoted = tag != "?"}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) throw invalid("an alias cannot refer to the node that holds it", token_at(mark));
    charge(target->second, token_at(mark));
    add(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Yaml::Kind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Yaml::Kind::Map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // The parser marks only where a scalar starts; one that stands as it reads ends where its text does.
  Span scalar_at(const YAML::Mark& mark, const std::string& value) const {
    constexpr std::size_t kRoomForQuotesAndIndent = 80;
    const std::string_view text = source_.text();
    const std::size_t begin = std::min<std::size_t>(mark.pos, text.size());
    const std::size_t at = text.substr(begin, value.size() + kRoomForQuotesAndIndent).find(value);
    if (at != std::string_view::npos) return source_.span(begin + at, begin + at + value.size());
    return source_.span(begin, std::min(begin + value.size(), text.size()));
  }

  void charge(const Yaml& copied, Span place) {
    copied_bytes_ += weight(copied, open_.size());
    if (copied_bytes_ <= kMaxYamlAliasBytes) return;
    throw Error(ErrorKind::Limit, fmt::format("YAML aliases repeat more than {} MiB or nest more than {} levels deep",
                                              kMaxYamlAliasBytes >> 20, kMaxYamlDepth))
        .at(place);
  }

  void open(Yaml::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kMaxYamlDepth) {
      throw Error(ErrorKind::Limit, fmt::format("YAML is nested more than {} levels deep", kMaxYamlDepth))
          .at(token_at(mark));
    }
    open_.emplace_back(Yaml{.kind = kind, .span = token_at(mark)}, anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Yaml::Kind::Map) node.children = pair_up(std::move(node.children));
    add(std::move(node), anchor);
  }

  void add(Yaml node, YAML::anchor_t anchor) {
    feed_.note_event();
    if (anchor != YAML::NullAnchor) {
      charge(node, node.span);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().first.children.push_back(std::move(node));
    } else if (root_.kind == Yaml::Kind::Null) {
      root_ = std::move(node);
    } else if (node.kind != Yaml::Kind::Null) {
      throw invalid("a second YAML document starts here", node.span).hint("put each document in a file of its own");
    }
  }

  const Source& source_;
  Feed& feed_;
  Yaml root_;
  std::vector<std::pair<Yaml, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  std::size_t copied_bytes_ = 0;
};

std::string hint_for(const YAML::Exception& error, std::string_view text) {
  const std::size_t at = std::min<std::size_t>(std::max(error.mark.pos, 0), text.size());
  const std::string_view line = text.substr(text.substr(0, at).rfind('\n') + 1);
  if (line.substr(0, line.find_first_not_of(" \t")).contains('\t')) return "indent with spaces, not tabs";
  if (error.msg == YAML::ErrorMsg::MAP_VALUE) return "check the indentation, and put text that holds ': ' in quotes";
  if (error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW) return "a '[' before this place is never closed";
  if (error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW) return "a '{' before this place is never closed";
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote before this place is never closed";
  return "check the indentation, quotes and brackets here and on the line before";
}

}  // namespace

Yaml parse_yaml(const Source& source) {
  const std::string& text = source.text();
  if (text.size() > kMaxYamlBytes) {
    throw Error(ErrorKind::Limit, fmt::format("{} is larger than {} MiB", source.name(), kMaxYamlBytes >> 20));
  }
  if (const std::size_t bad = std::min(first_invalid_utf8(text).value_or(text.npos), text.find('\0'));
      bad != text.npos) {
    throw invalid("this is not UTF-8 text", source.span(bad, bad + 1)).hint("save the file as UTF-8");
  }
  Feed feed(text);
  TreeBuilder builder(source, feed);
  try {
    std::istream in(&feed);
    YAML::Parser parser(in);
    // A third document can only follow an empty one; the bound also ends yaml-cpp's loop on a stray comma.
    for (int documents = 0; documents < 3 && parser.HandleNextDocument(builder);) ++documents;
  } catch (const YAML::Exception& error) {
    throw invalid("malformed YAML: " + error.msg, builder.token_at(error.mark)).hint(hint_for(error, text));
  }
  Yaml root = builder.take();
  if (!root.span) root.span = source.span(0, 0);
  return root;
}

}  // namespace glossa
