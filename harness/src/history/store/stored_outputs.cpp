#include "history/store/stored_outputs.hpp"

#include <array>

#include "history/record/record_reader.hpp"
#include "support/compression.hpp"
#include "support/utf8.hpp"

namespace warpcheck {

StoredOutputs::StoredOutputs(const HistoryDatabase& database)
    : find_(database.prepare(
          "SELECT output FROM result_outputs JOIN result_rows USING (run, lane) "
          "WHERE run = (SELECT id FROM run_rows WHERE name = ?) AND lane = (SELECT id FROM lanes "
          "WHERE case_id = (SELECT id FROM cases WHERE name = ?) "
          "AND slot = (SELECT id FROM slots WHERE toolkit = ? AND arch = ? AND device = ? AND driver_name = ?)) "
          "AND (SELECT host FROM environments WHERE id = environment) = ?")) {}

std::string StoredOutputs::of(const Result& result) {
  if (!keeps_output(result.status)) return {};
  std::array key{result.run,    result.case_name,   result.toolkit, result.arch,
                 result.device, result.driver_name, result.host};
  int index = 0;
  for (std::string& text : key) find_.bind(++index, text = valid_utf8(text));
  const std::string frame = find_.next() ? find_.text(0) : "";
  find_.with();
  if (frame.empty()) return {};
  // A damaged output must not cost the report that holds its verdict.
  return decompressed(frame, RecordReader::longest_line).value_or("warpcheck: the stored output is damaged\n");
}

}  // namespace warpcheck
