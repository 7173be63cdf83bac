#include "spec/yaml.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <unordered_set>
#include <utility>

#include "spec/limits.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

// yaml-cpp lets an unclosed quote swallow the rest of the file. This YAML comment is appended to every file, so a
// scalar that contains the marker reveals an unclosed quote.
constexpr std::string_view end_marker = "#warpcheck-end-of-file";

Place place_of(const YAML::Mark& mark) { return {std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1}; }

Place place_at(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return {static_cast<int>(std::ranges::count(before, '\n')) + 1,
          static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1};
}

// Skips a leading `&anchor`. `written` is the file's text from the start of a node onwards.
std::string_view past_anchor(std::string_view written) {
  return written.starts_with('&') ? trim(written.substr(std::min(written.find_first_of(" \n"), written.size())))
                                  : written;
}

Place start_of_text(Place place, std::string_view written) {
  if (written.starts_with('"') || written.starts_with('\'')) return {place.line, place.column + 1};
  written = past_anchor(written);
  if (!written.starts_with('|') && !written.starts_with('>')) return place;
  const std::string_view body = written.substr(written.find('\n') + 1);
  return {place.line + 1, static_cast<int>(std::min(body.find_first_not_of(' '), body.size())) + 1};
}

// Turns CR and CRLF into LF, because YAML counts a lone CR as a line break and yaml-cpp does not.
std::string with_line_feeds(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find('\r')) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  return plain += text;
}

Mistake nested_too_deep(Place place) {
  return {place, fmt::format("values are nested more than {} deep", max_yaml_depth)};
}

std::size_t depth_of(const Yaml& node) {
  std::size_t deepest = 0;
  for (const Yaml& item : node.items) deepest = std::max(deepest, depth_of(item));
  for (const YamlEntry& entry : node.entries) deepest = std::max(deepest, depth_of(entry.value));
  return deepest + 1;
}

// Turns a map's items, which arrive as key, value, key, value, into entries. The map's own keys override keys that `<<`
// merges in.
void pair_up(Yaml& map) {
  std::vector<Yaml> flat = std::exchange(map.items, {});
  std::vector<Yaml> bases;
  std::unordered_set<std::string> seen;
  map.entries.reserve(flat.size() / 2);
  for (std::size_t k = 0; k + 1 < flat.size(); k += 2) {
    Yaml& key = flat[k];
    Yaml& value = flat[k + 1];
    if (key.text.empty()) throw Mistake{key.place, "a key must be a name"};
    if (value.is_null() && value.text.empty()) value.place = key.place;
    if (key.text == "<<") {
      if (value.is_list()) {
        std::ranges::move(value.items, std::back_inserter(bases));
      } else {
        bases.push_back(std::move(value));
      }
    } else if (seen.insert(key.text).second) {
      map.entries.push_back({std::move(key.text), key.place, std::move(value)});
    } else {
      const int first = std::ranges::find(map.entries, key.text, &YamlEntry::key)->place.line;
      throw Mistake{key.place, fmt::format("duplicate key '{}'; the first is on line {}", key.text, first)};
    }
  }
  for (Yaml& base : bases) {
    if (!base.is_map()) throw Mistake{base.place, "'<<' merges a map or a list of maps"};
    for (YamlEntry& entry : base.entries) {
      if (seen.insert(entry.key).second) map.entries.push_back(std::move(entry));
    }
  }
}

// Builds the tree from parser events, since yaml-cpp's own tree keeps duplicate keys and can hold cycles.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, std::size_t most_weight) : text_(text), most_weight_(most_weight) {}

  Yaml take_document() { return std::exchange(document_, {}); }
  [[nodiscard]] const YAML::Mark& document_start() const { return document_start_; }

  void OnDocumentStart(const YAML::Mark& mark) override { document_start_ = mark; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Yaml node = begin(Yaml::Kind::null, mark, "");
    for (const std::string_view spelling : {"null", "Null", "NULL", "~"}) {
      if (text_from(mark).starts_with(spelling)) node.text = spelling;
    }
    finish(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Yaml node = begin(Yaml::Kind::scalar, mark, tag);
    if (value.find(end_marker) != std::string::npos) {
      throw Mistake{node.place, "the quote that opens here is never closed"};
    }
    if (!is_valid_utf8(value)) throw Mistake{node.place, "this text is not UTF-8; save the file as UTF-8"};
    charge(value.size(), node.place);
    node.text = value;
    node.text_start = start_of_text(node.place, text_from(mark));
    finish(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchored_.find(anchor);
    if (target == anchored_.end()) {
      throw Mistake{place_of(mark), "this alias is inside the value that it stands for"};
    }
    charge(weight(target->second), place_of(mark));
    check_depth(depth_of(target->second), place_of(mark));
    finish(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.emplace_back(begin(Yaml::Kind::list, mark, tag), anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.emplace_back(begin(Yaml::Kind::map, mark, tag), anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  [[nodiscard]] std::string_view text_from(const YAML::Mark& mark) const {
    return text_.substr(std::min(static_cast<std::size_t>(mark.pos), text_.size()));
  }

  void charge(std::size_t amount, Place place) {
    spent_ += amount;
    if (spent_ > most_weight_) {
      throw Mistake{place, fmt::format("too many values: with its aliases written out, the file exceeds {} MiB",
                                       most_weight_ >> 20)};
    }
  }

  void check_depth(std::size_t added, Place place) const {
    if (open_.size() + added > max_yaml_depth) throw nested_too_deep(place);
  }

  Yaml begin(Yaml::Kind kind, const YAML::Mark& mark, const std::string& tag) {
    Yaml node;
    node.kind = kind;
    node.place = place_of(mark);
    // An unquoted `!isnan(x)` or `! done` would lose its negation to YAML's tag syntax.
    if (past_anchor(text_from(mark)).starts_with('!') && !tag.starts_with("tag:yaml.org,2002:")) {
      throw Mistake{node.place, "YAML reads a leading '!' as a tag; put the text in quotes"};
    }
    check_depth(1, node.place);
    charge(node_weight, node.place);
    return node;
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.is_map()) pair_up(node);
    finish(std::move(node), anchor);
  }

  void finish(Yaml node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(weight(node), node.place);
      anchored_[anchor] = node;
    }
    if (open_.empty()) {
      document_ = std::move(node);
    } else {
      open_.back().first.items.push_back(std::move(node));
    }
  }

  std::string_view text_;
  std::size_t most_weight_;
  std::vector<std::pair<Yaml, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Yaml> anchored_;
  Yaml document_;
  YAML::Mark document_start_;
  std::size_t spent_ = 0;
};

Mistake explain_syntax(const YAML::Exception& error, std::string_view text) {
  namespace message = YAML::ErrorMsg;
  const std::size_t offset = std::min(static_cast<std::size_t>(error.mark.pos), text.size());
  const std::string_view line = text.substr(text.substr(0, offset).rfind('\n') + 1);
  std::string_view advice;
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    advice = "; indent with spaces, not tabs";
  } else if (line.starts_with("```")) {
    advice = "; remove the Markdown fence";
  } else if (contains(text, ":\u00a0") || contains(text, "\n\u00a0") || contains(text, "-\u00a0")) {
    advice = "; the file has no-break spaces where YAML needs plain ones";
  } else if (error.msg == message::END_OF_MAP_FLOW || error.msg == message::END_OF_SEQ_FLOW ||
             error.msg == message::FLOW_END || (contains(line, "?") && line.find_first_of("{[") < line.find('?'))) {
    advice = "; close each bracket, and inside { } or [ ] quote text that holds any of , ? [ ] { }";
  } else if (error.msg == message::END_OF_MAP || error.msg == message::END_OF_SEQ || error.msg == message::MAP_VALUE) {
    advice = "; check the indentation and the quotes, and quote text that holds ': '";
  } else if (error.msg == message::CHAR_IN_BLOCK || error.msg == message::UNKNOWN_TOKEN) {
    advice = "; quote text that starts with a sign, as in \">=12.6\"";
  } else if (error.msg == message::UNKNOWN_ANCHOR || error.msg == message::ALIAS_NOT_FOUND) {
    advice = "; quote text that starts with '*'";
  }
  return {place_at(text, offset), fmt::format("not valid YAML: {}{}", error.msg, advice)};
}

// Refuses extreme nesting before parsing. yaml-cpp would scan all open brackets before its first event, using 250 bytes
// of memory for each.
void refuse_runaway_brackets(std::string_view text) {
  constexpr int more_than_any_source_leaves_open = 10'000;
  int open = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++open;
    if ((text[at] == ']' || text[at] == '}') && open > 0) --open;
    if (open > more_than_any_source_leaves_open) throw nested_too_deep(place_at(text, at));
  }
}

// After a stray comma yaml-cpp yields empty documents for ever, so the loop also checks that the parser advances.
void refuse_further_documents(YAML::Parser& parser, TreeBuilder& builder) {
  int previous = builder.document_start().pos;
  while (parser.HandleNextDocument(builder)) {
    const YAML::Mark start = builder.document_start();
    if (!builder.take_document().is_null()) {
      throw Mistake{place_of(start), "a second YAML document starts here; a file holds only one"};
    }
    if (start.pos == previous) throw Mistake{place_of(start), "not valid YAML: stray punctuation"};
    previous = start.pos;
  }
}

}  // namespace

const Yaml* Yaml::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries, key, &YamlEntry::key);
  return entry == entries.end() ? nullptr : &entry->value;
}

Yaml parse_yaml(std::string_view saved, YamlSize size) {
  const std::string plain = with_line_feeds(saved);
  std::string_view text = plain;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    throw Mistake{place_at(text, nul), "a NUL byte: this is UTF-16 or no text; save it as UTF-8"};
  }
  if (size == YamlSize::limited) refuse_runaway_brackets(text);

  std::istringstream stream(fmt::format("{}{}{}\n", text, text.ends_with('\n') ? "" : "\n", end_marker));
  try {
    YAML::Parser parser(stream);
    TreeBuilder builder(text, max_document_weight + (size == YamlSize::any ? node_weight * text.size() : 0));
    parser.HandleNextDocument(builder);
    Yaml document = builder.take_document();
    refuse_further_documents(parser, builder);
    return document;
  } catch (const YAML::Exception& error) {
    throw explain_syntax(error, text);
  }
}

std::size_t weight(const Yaml& node) {
  std::size_t total = node_weight + node.text.size();
  for (const Yaml& item : node.items) total += weight(item);
  for (const YamlEntry& entry : node.entries) {
    total += node_weight + entry.key.size() + weight(entry.value);
  }
  return total;
}

std::string yaml_scalar(const std::string& text) {
  static const RE2 plain(R"([\w./-][\w./=+-]*)");
  return RE2::FullMatch(text, plain) && text != "-" ? text : "'" + replace_all(text, "'", "''") + "'";
}

}  // namespace warpcheck
