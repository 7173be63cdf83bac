#include "report/triage_output.hpp"

#include <fmt/format.h>

#include "history/record/record.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string indented_evidence(std::string_view text) {
  return text.empty() ? "" : std::string(indent(printable(trim(text)), "    ")) + "\n";
}

std::string finding_words(const Style& style, Answer answer) {
  const std::string word = fmt::format("{:9}", replace_all(std::string(name_of(answer)), "_", " "));
  return style.in_colour_of(answer == Answer::right      ? Status::pass
                            : answer == Answer::wrong    ? Status::fail
                            : answer == Answer::unsteady ? Status::flaky
                                                         : Status::skip,
                            word);
}

// Lists the experiments that were not tried. Consecutive experiments with the same reason share a line.
std::vector<std::string> untried_lines(const std::vector<Trial>& trials) {
  std::vector<std::string> lines;
  std::string_view reason;
  for (const Trial& trial : trials) {
    if (trial.answer != Answer::not_tried) continue;
    if (!lines.empty() && reason == first_line(trial.detail)) {
      lines.back().insert(lines.back().size() - reason.size() - 2, ", " + trial.title);
    } else {
      reason = first_line(trial.detail);
      lines.push_back(fmt::format("{}: {}", trial.title, reason));
    }
  }
  return lines;
}

}  // namespace

void print_suspect(const QueryPrinter& out, const Result& failure) {
  if (out.wants_json()) {
    JsonRow row{{"kind", "failure"}};
    row.update(JsonRow::parse(record_line(failure)));
    return out.print_row(row);
  }
  std::vector<std::string> lane{failure.toolkit_version, failure.arch, failure.device_name,
                                failure.driver_name.empty() ? "" : "driver " + failure.driver};
  std::erase(lane, "");
  out.print(fmt::format("{} {} ({}){}\n{}\n", out.style().in_colour_of(Status::fail, verdict_words(failure)),
                        out.style().bold(printable_line(failure.case_name)), printable_line(join(lane, ", ")),
                        failure.run.empty() ? "" : " in run " + printable_line(failure.run),
                        indented_evidence(failure.detail)));
  std::fflush(stdout);
}

void print_trial(const QueryPrinter& out, const Trial& trial) {
  if (out.wants_json()) {
    out.print_row({{"kind", "experiment"},
                   {"experiment", name_of(trial.experiment)},
                   {"title", trial.title},
                   {"setting", text_or_null(trial.setting)},
                   {"finding", name_of(trial.answer)},
                   {"detail", text_or_null(trial.detail)},
                   {"output_hash", text_or_null(trial.output_hash)},
                   {"run", text_or_null(trial.run)}});
  } else {
    const std::string note =
        printable_line(trial.run.empty() ? shorten(headline_of(trial.detail), 100) : "in run " + trial.run);
    const std::string title = printable_line(trial.title);
    out.print(fmt::format("  {}  {}\n", finding_words(out.style(), trial.answer),
                          note.empty() ? title : fmt::format("{:40}  {}", title, out.style().dim(note))));
  }
  std::fflush(stdout);
}

void print_diagnosis(const QueryPrinter& out, const Result& failure, const std::vector<Trial>& trials,
                     const Diagnosis& diagnosis, Rerun rerun) {
  const std::vector<std::string> untried = untried_lines(trials);
  const std::string known = known_entry_for(failure, trials, diagnosis);
  rerun.earlier_tests = diagnosis.earlier_tests;
  rerun.flags.insert(rerun.flags.end(), {"--parallel", "1"});
  const std::string command = diagnosis.earlier_tests.empty() ? "" : command_to_rerun(failure, rerun);
  if (out.wants_json()) {
    const ReleaseSpan& span = diagnosis.toolkits;
    return out.print_row({{"kind", "verdict"},
                          {"case_name", failure.case_name},
                          {"culprit", name_of(diagnosis.culprit)},
                          {"summary", diagnosis.summary},
                          {"evidence", text_or_null(diagnosis.evidence)},
                          {"caveat", text_or_null(diagnosis.caveat)},
                          {"last_good", text_or_null(span.last_good)},
                          {"first_bad", text_or_null(span.first_bad)},
                          {"last_bad", text_or_null(span.last_bad)},
                          {"next_good", text_or_null(span.next_good)},
                          {"last_good_driver", text_or_null(diagnosis.drivers.last_good)},
                          {"first_bad_driver", text_or_null(diagnosis.drivers.first_bad)},
                          {"workaround", text_or_null(diagnosis.workaround)},
                          {"earlier_tests", diagnosis.earlier_tests},
                          {"kernels", diagnosis.kernels},
                          {"files", diagnosis.files},
                          {"command", text_or_null(command)},
                          {"next_steps", diagnosis.next_steps},
                          {"known", text_or_null(known)},
                          {"not_tried", untried}});
  }
  std::string text = fmt::format("\n{}\n{}", out.style().bold("Verdict: " + printable_line(diagnosis.summary)),
                                 indented_evidence(diagnosis.evidence));
  if (!diagnosis.caveat.empty()) text += fmt::format("But {}.\n", diagnosis.caveat);
  if (!diagnosis.workaround.empty()) text += fmt::format("Workaround: {}\n", printable_line(diagnosis.workaround));
  if (!command.empty()) text += fmt::format("To see it:\n    {}\n", printable_line(command));
  if (!diagnosis.next_steps.empty()) text += "To decide:\n" + indented_evidence(join(diagnosis.next_steps, "\n"));
  if (!untried.empty()) text += "Not tried:\n" + indented_evidence(join(untried, "\n"));
  if (!known.empty()) text += "\nTo expect this failure, add to the case:\n\n" + printable(known);
  out.print(text);
}

}  // namespace warpcheck
