#include "spec/params.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "spec/fields.hpp"
#include "spec/limits.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t longest_naming_value = 200;
constexpr std::size_t most_parameters = 64;

class Substitution {
 public:
  Substitution(const Binding& binding, std::size_t allowance) : binding_(binding), allowance_(allowance) {}

  std::size_t spent() const { return spent_; }

  Yaml copy(const Yaml& node) {
    // A value that is only `$name` is replaced by the parameter's whole node. It can thus be a list, and mistakes point
    // at the parameter's definition.
    if (const Reference whole = reference_at(node.text); whole.value != nullptr && whole.length == node.text.size()) {
      charge(weight(*whole.value), node.place);
      return *whole.value;
    }
    Yaml result{node.kind, node.place, node.text_start, expand(node.text, node.place)};
    result.items.reserve(node.items.size());
    for (const Yaml& item : node.items) result.items.push_back(copy(item));
    result.entries.reserve(node.entries.size());
    for (const YamlEntry& entry : node.entries) result.entries.push_back(copy(entry));
    if (std::ranges::any_of(node.entries, [](const YamlEntry& entry) { return contains(entry.key, "$"); })) {
      refuse_duplicates(result);
    }
    return result;
  }

  YamlEntry copy(const YamlEntry& entry) { return {expand(entry.key, entry.place), entry.place, copy(entry.value)}; }

  // Copies the map `program`, where a parameter must stay text although the shell reads the command around it.
  Yaml copy_program(const Yaml& program) {
    Yaml result = copy(program);
    for (YamlEntry& entry : result.entries) {
      const Yaml* written = program.find(entry.key);
      if ((entry.key == "command" || entry.key == "build") && written != nullptr && written->is_scalar() &&
          reference_at(written->text).length != written->text.size())
        entry.value.text = expand_for_shell(written->text);
    }
    return result;
  }

 private:
  struct Reference {
    const Yaml* value = nullptr;
    std::size_t length = 1;
  };

  static void refuse_duplicates(const Yaml& map) {
    std::set<std::string_view> seen;
    for (const YamlEntry& entry : map.entries) {
      if (!seen.insert(entry.key).second) throw Mistake{entry.place, fmt::format("duplicate key '{}'", entry.key)};
    }
  }

  Reference reference_at(std::string_view text) const {
    if (!text.starts_with('$')) return {};
    const std::size_t start = text.starts_with("${") ? 2 : 1;
    const std::string_view name = text.substr(start, identifier_length(text.substr(start)));
    const auto found = binding_.values.find(name);
    if (found == binding_.values.end() || (start == 2 && !text.substr(start + name.size()).starts_with('}'))) return {};
    return {found->second, name.size() + (start == 2 ? 3 : 1)};
  }

  std::string expand(std::string_view text, Place place) {
    charge(node_weight + text.size(), place);
    std::string result;
    for (std::size_t sign = 0; (sign = text.find('$')) != std::string_view::npos;) {
      const Reference reference = reference_at(text.substr(sign));
      result += text.substr(0, sign);
      if (reference.value != nullptr) charge(weight(*reference.value), place);
      result += reference.value != nullptr ? parameter_text(*reference.value) : "$";
      text.remove_prefix(sign + reference.length);
    }
    return result += text;
  }

  // Each parameter is assigned to a shell variable, so that no value is ever read as shell code.
  std::string expand_for_shell(std::string_view text) const {
    std::string assignments;
    std::string script;
    char open_quote = '\0';
    while (!text.empty()) {
      const Reference reference = reference_at(text);
      const std::size_t length =
          text[0] == '\\' && open_quote != '\'' ? std::min<std::size_t>(2, text.size()) : reference.length;
      if (reference.value == nullptr) {
        if (text[0] == open_quote) {
          open_quote = '\0';
        } else if (open_quote == '\0' && (text[0] == '"' || text[0] == '\'')) {
          open_quote = text[0];
        }
        script += text.substr(0, length);
      } else {
        const std::string variable = fmt::format("warpcheck_{}", script.size());
        assignments += fmt::format("{}={}; ", variable, shell_quote(parameter_text(*reference.value)));
        const std::string_view around = open_quote == '\'' ? "'" : "";
        script += fmt::format("{0}{1}${{{2}}}{1}{0}", around, open_quote == '"' ? "" : "\"", variable);
      }
      text.remove_prefix(length);
    }
    return assignments + script;
  }

  void charge(std::size_t amount, Place place) {
    spent_ += amount;
    if (spent_ > std::min(allowance_, max_document_weight)) {
      throw Mistake{place,
                    fmt::format("with its parameters written out, the case exceeds {} MiB, or an instance {} MiB",
                                max_case_weight >> 20, max_document_weight >> 20)};
    }
  }

  const Binding& binding_;
  std::size_t allowance_;
  std::size_t spent_ = 0;
};

}  // namespace

Params::Axis Params::read_axis(const YamlEntry& entry) {
  Axis axis;
  for (const std::string& piece : split(entry.key, ',')) {
    if (!is_identifier(axis.names.emplace_back(trim(piece)))) {
      throw Mistake{entry.place,
                    fmt::format("'{}' cannot name a parameter; use letters, digits and _", shorten(piece, 60))};
    }
  }
  std::span<const Yaml> rows = as_filled_list(entry.value);
  if (axis.names.size() > 1 && !rows[0].is_list()) rows = {&entry.value, 1};

  std::set<std::string> seen;
  for (const Yaml& row : rows) {
    const std::span<const Yaml> values = axis.names.size() == 1 ? std::span(&row, 1) : as_list(row);
    if (values.size() != axis.names.size()) {
      refuse(row, fmt::format("this row has {}, but '{}' needs {}; quote values that hold a comma",
                              counted(values.size(), "value"), shorten(entry.key, 60), axis.names.size()));
    }
    const std::string name = parameter_text(values[0]);
    if (name.size() > longest_naming_value || std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
      refuse(values[0], "this value cannot name an instance; put a short name before it, as in 'name, x: [[a, ...]]'");
    }
    if (!seen.insert(name).second) {
      refuse(values[0], fmt::format("two instances would be named {}={}; an axis's first values must differ",
                                    axis.names[0], name));
    }
    std::vector<const Yaml*>& bound = axis.rows.emplace_back();
    for (const Yaml& value : values) bound.push_back(&value);
  }
  return axis;
}

Params::Params(const Yaml& node) {
  std::set<std::string> seen;
  for (const YamlEntry& entry : as_map(node)) {
    const Axis& axis = axes_.emplace_back(read_axis(entry));
    for (const std::string& name : axis.names) {
      if (!seen.insert(name).second) throw Mistake{entry.place, fmt::format("the parameter '{}' is bound twice", name)};
    }
    if (seen.size() > most_parameters)
      throw Mistake{entry.place, fmt::format("more than {} parameters", most_parameters)};
    combinations_ *= axis.rows.size();
    if (combinations_ > max_instances) {
      throw Mistake{entry.place, fmt::format("the parameters make more than {} instances", with_commas(max_instances))};
    }
  }
}

Binding Params::binding(std::size_t index) const {
  Binding binding;
  std::size_t stride = combinations_;
  for (const Axis& axis : axes_) {
    stride /= axis.rows.size();
    const std::vector<const Yaml*>& row = axis.rows[index / stride % axis.rows.size()];
    binding.suffix += (binding.suffix.empty() ? "[" : ",") + axis.names[0] + "=" + parameter_text(*row[0]);
    for (std::size_t k = 0; k < row.size(); ++k) binding.values.emplace(axis.names[k], row[k]);
  }
  if (!axes_.empty()) binding.suffix += ']';
  return binding;
}

std::vector<std::string> Params::names() const {
  std::vector<std::string> all;
  for (const Axis& axis : axes_) all.insert(all.end(), axis.names.begin(), axis.names.end());
  return all;
}

std::vector<std::string> Params::values_of(const std::string& name) const {
  std::vector<std::string> values;
  for (const Axis& axis : axes_) {
    const auto column = std::ranges::find(axis.names, name);
    if (column == axis.names.end()) continue;
    for (const auto& row : axis.rows) values.push_back(parameter_text(*row[column - axis.names.begin()]));
  }
  return values;
}

std::string parameter_text(const Yaml& value) {
  if (value.is_map()) refuse(value, "a map cannot name an instance or stand inside text; quote it if it is text");
  if (!value.is_list()) return value.text;
  std::vector<std::string> items(value.items.size());
  std::ranges::transform(value.items, items.begin(), parameter_text);
  return join(items, ",");
}

Yaml substitute(const Yaml& document, const Binding& binding, std::size_t& allowance) {
  Substitution substitution(binding, allowance);
  Yaml result{document.kind, document.place};
  for (const YamlEntry& entry : document.entries) {
    if (entry.key == "params" || entry.key.starts_with("x-")) continue;
    result.entries.push_back(
        {entry.key, entry.place,
         entry.key == "program" ? substitution.copy_program(entry.value) : substitution.copy(entry.value)});
  }
  allowance -= substitution.spent();
  return result;
}

}  // namespace warpcheck
