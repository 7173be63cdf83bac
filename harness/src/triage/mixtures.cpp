#include "triage/mixtures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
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

const Trial* smallest_wrong_mixture(const std::vector<Trial>& trials) {
  const Trial* smallest = nullptr;
  for (const Trial& trial : trials) {
    if (trial.experiment == Experiment::mixture && trial.answer == Answer::wrong && !trial.names.empty() &&
        (!smallest || trial.names.size() < smallest->names.size()))
      smallest = &trial;
  }
  return smallest;
}

Names try_mixtures(std::string_view part, const fs::path& good, const Variant& lane, const Result& failure,
                   Laboratory& laboratory, const AddTrial& add) {
  Names all;
  std::map<Names, Answer> answers;
  const auto try_each = [&](std::vector<Names> choices) {
    std::erase_if(choices, [&](const Names& kept) { return answers.contains(kept); });
    const std::vector<TempFolder> notes(choices.size());
    std::vector<Variant> variants(choices.size(), lane);
    for (std::size_t n = 0; n < choices.size(); ++n) {
      const Mixture mixture{notes[n].path(), good, choices[n]};
      if (part == mixing_kernels) variants[n].jit().kernels = mixture;
      if (part == mixing_files) variants[n].instance.program->source_mixture = mixture;
    }
    const auto results = laboratory.run_each(variants, failure);
    for (std::size_t n = 0; n < choices.size(); ++n) {
      const Names& kept = choices[n];
      if (kept.empty()) all = names_noted_in(notes[n].path());
      // A project that has chosen its own compiler lists nothing.
      if (all.empty()) return;
      const std::string title = kept.empty()      ? fmt::format("the good compiler for {}", counted(all.size(), part))
                                : kept.size() > 3 ? fmt::format("this one for {} of them", kept.size())
                                                  : "this one for " + words_for(kept, part);
      const Trial trial =
          answered({.experiment = Experiment::mixture, .title = title, .setting = std::string(part), .names = kept},
                   result_like(failure, results[n]), failure);
      add(trial);
      answers[kept] = trial.answer;
    }
  };
  const auto fails_with = [&](const Names& kept) {
    try_each({kept});
    return answers.at(kept) == Answer::wrong;
  };
  try_each({Names()});
  if (all.empty() || answers.at({}) != Answer::right) return {};

  // One culprit is by far the likeliest. Each of these halves tells one bit of its number, and needs no other's answer.
  std::vector<Names> halves(std::bit_width(all.size() - 1));
  for (std::size_t bit = 0; bit < halves.size(); ++bit) {
    for (std::size_t n = 0; n < all.size(); ++n) {
      if ((n >> bit & 1) != 0) halves[bit].push_back(all[n]);
    }
  }
  try_each(halves);
  std::size_t culprit = 0;
  for (std::size_t bit = 0; bit < halves.size(); ++bit) culprit += fails_with(halves[bit]) ? std::size_t{1} << bit : 0;
  Names suspects{all[std::min(culprit, all.size() - 1)]};
  if (!fails_with(suspects) && fails_with(all)) suspects = needed_among(all, fails_with);
  return fails_with(suspects) ? suspects : Names();
}

}  // namespace warpcheck
