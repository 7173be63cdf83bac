#include "triage/mixtures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace warpcheck {

Names names_noted_in(const fs::path& notes) {
  Names names = split(try_read_file(notes / "names").value_or(""), '\n');
  std::erase(names, "");
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

Names try_mixtures(std::string_view part, const fs::path& good, const Variant& lane, const Result& failure,
                   Laboratory& laboratory, const AddTrial& add) {
  Names all;
  std::map<Names, Answer> answers;
  const auto answer_with = [&](const Names& kept) {
    if (answers.contains(kept)) return answers.at(kept);
    const TempFolder notes;
    const Mixture mixture{notes.path(), good, kept};
    Variant variant = lane;
    if (part == mixing_kernels) variant.jit().kernels = mixture;
    if (part == mixing_files) variant.instance.program->source_mixture = mixture;
    const Result result = result_like(failure, laboratory.run(variant));
    if (kept.empty()) all = names_noted_in(notes.path());
    // A project that has chosen its own compiler lists nothing.
    if (all.empty()) return Answer::not_tried;
    const std::string title = kept.empty() ? fmt::format("the good compiler for {}", counted(all.size(), part))
                                           : "this one for " + words_for(kept, part);
    const Trial trial =
        answered({.experiment = Experiment::mixture, .title = title, .setting = std::string(part), .names = kept},
                 result, failure);
    add(trial);
    return answers[kept] = trial.answer;
  };
  const auto fails_with = [&](const Names& kept) { return answer_with(kept) == Answer::wrong; };
  if (answer_with({}) != Answer::right) return {};

  // One culprit is by far the likeliest, and a half that is right then convicts the other without a try.
  Names suspects = all;
  while (suspects.size() > 1) {
    const Names second(suspects.begin() + std::ssize(suspects) / 2, suspects.end());
    suspects.resize(suspects.size() / 2);
    if (fails_with(second)) suspects = second;
  }
  if (!fails_with(suspects) && fails_with(all)) suspects = needed_among(all, fails_with);
  return fails_with(suspects) ? suspects : Names();
}

}  // namespace warpcheck
