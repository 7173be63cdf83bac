#include "fuzz/fuzz.hpp"
#include "history/record/record_reader.hpp"

namespace warpcheck {
namespace {

void fuzz_record(std::string_view input) {
  RecordReader reader(saved_as("record.jsonl", input));
  for (std::size_t lines = 0; reader.next() != RecordReader::Line::end; ++lines) require(lines <= input.size());
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_record, InputError)
