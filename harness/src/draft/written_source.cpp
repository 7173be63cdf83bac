#include "draft/written_source.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "cpu/translation/cpu_preprocessor.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/kernel_names.hpp"

namespace warpcheck {

WrittenSource::WrittenSource(const Case& probe, Compilers& compilers) {
  tokens_.emplace("", "");
  compile_for_host({probe.folder(), probe.sources.files, "", translate_nvcc_flags(probe.sources.flags)}, compilers,
                   [&](Compilation& compilation, std::vector<std::string> texts) {
                     tokens_.emplace(std::move(texts.at(0)), compilation.scratch("runtime/"));
                     return BuildOutput();
                   });
  declarations_ = read_declarations(*tokens_, {0, tokens_->size()});
  std::erase_if(declarations_,
                [&](const Declaration& declaration) { return (*tokens_)[declaration.range.begin].is_runtime; });
}

bool WrittenSource::declares(const Declaration& declaration, std::string_view name) const {
  const auto is_it = [&](std::size_t at) { return (*tokens_)[at].text == name; };
  return std::ranges::any_of(declaration.names, is_it) || (declaration.class_name && is_it(*declaration.class_name));
}

const Declaration* WrittenSource::find(std::string_view name, bool (*is_wanted)(const Declaration&)) const {
  const auto found = std::ranges::find_if(
      declarations_, [&](const Declaration& other) { return is_wanted(other) && declares(other, name); });
  return found == declarations_.end() ? nullptr : &*found;
}

void WrittenSource::add_code(const Declaration& declaration, std::set<const Declaration*>& seen,
                             std::string& code) const {
  if (!seen.insert(&declaration).second) return;
  const std::string own = tokens_->spell(declaration.range);
  code += own;
  const auto is_device_code = [](const Declaration& other) {
    return !other.members.empty() || other.has("__shared__") || (other.has("__device__") && !other.body.empty());
  };
  const std::vector<std::string_view> words = words_in(own);
  for (const std::string_view word : std::set(words.begin(), words.end())) {
    for (const Declaration& other : declarations_) {
      if (is_device_code(other) && declares(other, word)) add_code(other, seen, code);
    }
  }
}

WrittenKernel WrittenSource::kernel(const KernelInfo& compiled) const {
  static const RE2 template_arguments("<[^<>]*>", RE2::Latin1);
  WrittenKernel written;
  const auto defines_a_kernel = [](const Declaration& other) { return other.has("__global__") && !other.body.empty(); };
  if (const Declaration* definition = find(bare_name(compiled.name), defines_a_kernel)) {
    const std::size_t open = definition->names.back() + 1;
    std::string parameters = tokens_->spell({open + 1, std::max(open + 1, (*tokens_)[open].partner)});
    while (RE2::GlobalReplace(&parameters, template_arguments, " ") > 0) continue;
    written.declarations = split(replace_all(parameters, " :: ", "::"), ',');
    std::set<const Declaration*> seen;
    add_code(*definition, seen, written.code);
  }
  if (written.declarations.size() != compiled.parameters.size())
    written.declarations.assign(compiled.parameters.size(), "");
  return written;
}

std::string WrittenSource::without_alias(const std::string& type) const {
  static const RE2 alias(R"(typedef ([\w ]+) \w+ ; |using \w+ = ([\w ]+) ; )");
  const Declaration* found =
      find(type, [](const Declaration& other) { return other.has("typedef") || other.has("using"); });
  std::string of_typedef;
  std::string of_using;
  const bool is_alias = found != nullptr && RE2::FullMatch(tokens_->spell(found->range), alias, &of_typedef, &of_using);
  return is_alias ? of_typedef + of_using : type == "half" ? "__half" : type == "half2" ? "__half2" : type;
}

std::vector<WrittenField> WrittenSource::fields_of(const std::string& type) const {
  static const RE2 plain(R"((?:(?:public|private) : )?([\w ]+) (\w+ (?:\[[^\]]+\] )?(?:, \w+ (?:\[[^\]]+\] )?)*); )");
  static const RE2 declarator(R"((\w+) (?:\[([^\]]+)\])?)");
  const Declaration* definition =
      find(bare_name(type), [](const Declaration& other) { return !other.members.empty(); });
  if (definition == nullptr || definition->has("union") || contains(tokens_->spell(definition->range), " align"))
    return {};
  std::vector<WrittenField> fields;
  for (const Declaration& member : read_declarations(*tokens_, definition->members)) {
    if (member.has_parameters || member.has("constexpr") || member.has("using") || member.has("typedef")) continue;
    std::string written_type;
    std::string declarators;
    if (!RE2::FullMatch(tokens_->spell(member.range), plain, &written_type, &declarators)) return {};
    re2::StringPiece rest(declarators);
    for (std::string name, length; RE2::FindAndConsume(&rest, declarator, &name, &length);) {
      try {
        fields.push_back({without_alias(written_type), name, length.empty() ? 0 : evaluate_arithmetic(length)});
      } catch (const InputError&) {
        return {};
      }
    }
  }
  return fields;
}

std::string WrittenSource::cpu_version_of(const std::string& kernel) const {
  static const RE2 marks(R"((?i)_?(cpu|gold|host|reference|ref|gpu|kernel\w*)\b)");
  const auto stem_of = [](std::string name) {
    RE2::GlobalReplace(&name, marks, "");
    return name;
  };
  for (const Declaration& declaration : declarations_) {
    if (declaration.is_for_device() || declaration.body.empty() || declaration.names.empty()) continue;
    std::string name((*tokens_)[declaration.names.back()].text);
    if (stem_of(name) != name && stem_of(name) == stem_of(bare_name(kernel)) &&
        !contains(tokens_->spell(declaration.body), "<<<"))
      return name;
  }
  return {};
}

}  // namespace warpcheck
