#include "report/drift_output.hpp"

#include <fmt/format.h>

#include "report/printable.hpp"
#include "report/text_table.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string drift_cause_words(const Drift& drift) {
  return fmt::format("{} {} → {}{}", drift.factor, drift.from, drift.to,
                     drift.factor == "run" ? ", with nothing changed" : "");
}

std::string drift_error_words(const Drift& drift) {
  if (!drift.max_ulp_before || !drift.max_ulp_after) return "";
  return fmt::format("{} → {} ulp", *drift.max_ulp_before, *drift.max_ulp_after);
}

void print_drift(const QueryPrinter& out, const std::vector<Drift>& drifts) {
  if (out.wants_json()) {
    for (const Drift& drift : drifts) {
      out.print_row({{"case_name", drift.case_name},
                     {"factor", drift.factor},
                     {"from", text_or_null(drift.from)},
                     {"to", text_or_null(drift.to)},
                     {"max_ulp_before", value_or_null(drift.max_ulp_before)},
                     {"max_ulp_after", value_or_null(drift.max_ulp_after)}});
    }
    return;
  }
  if (drifts.empty()) out.remark("no passing output has changed");
  for_each_stretch(drifts, drift_cause_words, [&](std::span<const Drift> alike) {
    TextTable table;
    for (const Drift& drift : alike) table.add({drift.case_name, drift_error_words(drift)});
    out.print(fmt::format("{}{}: {}\n{}", alike.data() == drifts.data() ? "" : "\n",
                          out.style().bold(printable_line(drift_cause_words(alike.front()))),
                          counted(alike.size(), "case"), indent(trim(table.text(out.style())), "  ") + '\n'));
  });
}

}  // namespace warpcheck
