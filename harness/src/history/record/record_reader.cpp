#include "history/record/record_reader.hpp"

#include <ext/stdio_filebuf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "history/record/record.hpp"
#include "history/record/result_fields.hpp"
#include "support/text.hpp"
#include "support/timestamp.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

// Sets a field from the text of a JSON string or number. Empty text clears it.
struct FieldParser {
  std::string_view name;
  std::string_view text;

  void operator()(std::string& value) const { value = text; }
  void operator()(Status& status) const {
    const auto named = text.empty() ? Status::error : status_named(text);
    if (!named) refuse("pass, built, fail, flaky, xfail, xpass, skip or error");
    status = *named;
  }
  void operator()(Cause& cause) const {
    const auto named = cause_named(text);
    if (!named) refuse("a cause that warpcheck knows, such as mismatch");
    cause = *named;
  }
  void operator()(std::optional<double>& number) const {
    if (text.empty()) return number.reset();
    if (!parse(number.emplace()) || !std::isfinite(*number)) refuse("a number, 0 or more");
  }
  void operator()(std::optional<std::int64_t>& number) const {
    if (text.empty()) return number.reset();
    if (parse(number.emplace())) return;
    double real = 0;
    if (!parse(real) || real != std::floor(real)) refuse("a whole number, 0 or more");
    number = real < 0x1p63 ? static_cast<std::int64_t>(real) : std::numeric_limits<std::int64_t>::max();
  }

  bool parse(auto& number) const {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() && number >= 0;
  }
  [[noreturn]] void refuse(std::string_view wanted) const {
    throw InputError(fmt::format("'{}' must be {}, not '{}'", name, wanted, shorten(text, 60)));
  }
};

constexpr std::size_t field_index(std::string_view name) {
  return std::ranges::find(result_fields, name, &ResultField::name) - result_fields.begin();
}

// Fills a Result directly from the parser's events. Building a JSON document first would take most of an import's time.
class ResultEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ResultEvents> {
 public:
  explicit ResultEvents(Result& result) : result_(result) {
    for (const ResultField& field : result_fields) set(field, "");
  }

  bool StartObject() { return (depth_ == 0 || Default()) && descend(); }
  bool StartArray() { return Default() && descend(); }
  bool EndObject(rapidjson::SizeType /*members*/) { return depth_-- > 0; }
  bool EndArray(rapidjson::SizeType /*elements*/) { return depth_-- > 0; }
  bool Null() { return String("", 0, false); }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (depth_ > 1) return true;
    const std::string_view key(text, size);
    // warpcheck writes the keys in the order of `result_fields`, so the next field is tried before searching.
    const std::size_t expected = field_ + 1 < result_fields.size() ? field_ + 1 : 0;
    field_ = result_fields[expected].name == key ? expected : field_index(key);
    if (!in_field()) {
      other_keys.emplace_back(key);
    } else if (named_[field_]) {
      throw InputError(fmt::format("'{}' is given twice", key));
    } else {
      named_[field_] = true;
    }
    return true;
  }

  // Numbers also arrive here, as their original text, so that toolkit 12.10 does not become 12.1.
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (depth_ == 0) return Default();
    if (in_field() && size > 0) {
      set(result_fields[field_], {text, size});
      given_[field_] = true;
    }
    return true;
  }

  bool Default() const {
    if (depth_ == 0) throw InputError("each line must be one JSON object");
    if (in_field()) throw InputError(fmt::format("'{}' must be text, a number or null", result_fields[field_].name));
    return true;
  }

  bool is_about_a_run() const {
    return std::ranges::count(other_keys, "state") > 0 && !given_[field_index("case_name")] &&
           !given_[field_index("status")];
  }

  void require_keys() const {
    static constexpr std::array needed{field_index("run"), field_index("started"), field_index("case_name"),
                                       field_index("status")};
    for (const std::size_t field : std::span(needed).first(is_about_a_run() ? 2 : 4)) {
      if (!given_[field]) throw InputError(fmt::format("'{}' is missing", result_fields[field].name));
    }
  }

  // Records of earlier releases and of other tools lack the key `test`.
  void settle_test() {
    constexpr std::size_t test = field_index("test");
    if (!named_[test]) result_.test = TestId::of(result_.case_name).test;
    if (result_.test.empty()) return;
    if (const TestId id = result_.id(); id.instance.empty() || id.text() != result_.case_name)
      FieldParser{"test", result_.test}.refuse("what follows the instance and '::' in 'case_name'");
  }

  std::vector<std::string> other_keys;

 private:
  // The parser is recursive, so the depth is limited to protect the stack.
  bool descend() {
    if (++depth_ > 32) throw InputError("this line is nested too deeply");
    return true;
  }
  bool in_field() const { return depth_ == 1 && field_ < result_fields.size(); }
  void set(const ResultField& field, std::string_view text) {
    std::visit([&](auto member) { FieldParser{field.name, text}(result_.*member); }, field.member);
  }

  Result& result_;
  int depth_ = 0;
  std::size_t field_ = result_fields.size();
  std::bitset<result_fields.size()> named_;
  std::bitset<result_fields.size()> given_;
};

}  // namespace

RecordReader::RecordReader(const fs::path& file) : position_{file == "-" ? "standard input" : file.string(), 0} {
  if (fs::is_directory(file)) throw InputError(fmt::format("{}: this is a folder, not a record", position_.file));
  const int descriptor = file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError(fmt::format("{}: {}", position_.file, std::strerror(errno)));
  source_ = std::make_unique<__gnu_cxx::stdio_filebuf<char>>(descriptor, std::ios::in, 1 << 16);
  input_->rdbuf(source_.get());
}

RecordReader::Line RecordReader::next() {
  while (read_line()) {
    if (position_.line == 1 && line_.starts_with("\uFEFF")) line_.remove_prefix(3);
    if (trim(line_).empty()) continue;
    try {
      return parse_line();
    } catch (const InputError& error) {
      throw InputError(position_, error.what());
    }
  }
  return Line::end;
}

bool RecordReader::read_line() {
  ++position_.line;
  input_->getline(buffer_->data(), longest_line + 1);
  if (input_->bad()) throw_errno("cannot read " + position_.file);
  if (input_->fail() && !input_->eof())
    throw InputError(position_, fmt::format("this line is longer than {} MiB", longest_line >> 20));
  line_ = {buffer_->data(), static_cast<std::size_t>(input_->gcount() - (input_->eof() ? 0 : 1))};
  return input_->gcount() > 0;
}

RecordReader::Line RecordReader::parse_line() {
  if (line_.starts_with("\xff\xfe") || line_.starts_with("\xfe\xff")) throw InputError("this is UTF-16; use UTF-8");
  if (line_.starts_with('<')) throw InputError("this is XML; import a JUnit report with --junit");
  if (line_.starts_with("\x1f\x8b") || line_.starts_with("\x28\xb5\x2f\xfd")) {
    throw InputError("this is compressed; unpack it, or pipe it to 'warpcheck import -'");
  }
  scratch_ = line_;
  if (!is_valid_utf8(line_)) scratch_ = valid_utf8(line_);
  rapidjson::InsituStringStream stream(scratch_.data());
  ResultEvents events(result_);
  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::ParseResult parsed = rapidjson::Reader().Parse<flags>(stream, events);
  // The parser treats a NUL byte as the end of the input, and would ignore any text after it.
  if (parsed && stream.Tell() < scratch_.size())
    parsed.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
  if (!parsed) {
    // A power cut can leave zeros in place of the last data.
    const bool begun = trim(line_).starts_with('{') || line_.starts_with('\0');
    if (input_->eof() && begun && parsed.Code() != rapidjson::kParseErrorDocumentRootNotSingular) return Line::cut_off;
    position_.column = static_cast<int>(parsed.Offset()) + 1;
    throw InputError(fmt::format("each line must be one JSON object: {}", rapidjson::GetParseError_En(parsed.Code())));
  }

  events.require_keys();
  normalise_start(result_.started);
  if (events.is_about_a_run()) {
    part_ = parse_run_part(valid_utf8(line_));
    part_.started = result_.started;
    return Line::part;
  }
  events.settle_test();
  if (unknown_keys_.size() < 10) unknown_keys_.insert(events.other_keys.begin(), events.other_keys.end());
  return Line::result;
}

void RecordReader::normalise_start(std::string& started) {
  if (started == last_start_) return;
  const auto time = parse_timestamp(started);
  if (!time) FieldParser{"started", started}.refuse("a time such as 2026-03-01T02:00:00Z");
  last_start_ = started = timestamp_text(*time);
}

}  // namespace warpcheck
