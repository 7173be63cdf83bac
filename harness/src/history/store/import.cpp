#include "history/store/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "history/record/record.hpp"
#include "history/store/result_writer.hpp"
#include "history/store/runs.hpp"
#include "history/store/stored_parts.hpp"
#include "model/lane_key.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/timestamp.hpp"

namespace warpcheck {
namespace {

// A GPU belongs to one host, but lanes with no device or on `cpu` are recorded by every host of a run, and may differ.
bool is_from_another_host(const Result& stored, const Result& result) {
  return (result.device.empty() || result.device == cpu_device) && result.host != stored.host;
}

enum class OnConflict { refuse, keep_worse };

class RecordImport {
 public:
  RecordImport(const HistoryDatabase& database, RecordReader& reader, RunOrder order, OnConflict on_conflict)
      : database_(database), writer_(database), reader_(reader), order_(order), on_conflict_(on_conflict) {}

  ImportSummary run(RecordReader::Line line) {
    writer_.in_transaction([&] {
      for (; line != RecordReader::Line::end; line = reader_.next()) {
        if (line == RecordReader::Line::result) import_line(reader_.result());
        if (line == RecordReader::Line::part) import_line(reader_.part());
        if (line == RecordReader::Line::cut_off) take_cut_off(reader_.result());
      }
      writer_.flush();
      for (auto& [name, run] : runs_) finish(name, run);
    });
    for (const std::string& key : reader_.unknown_keys()) warn_of_unknown(key);
    return std::move(summary_);
  }

 private:
  struct ImportedRun {
    std::int64_t id = 0;
    std::string started;
    std::vector<RunPart> parts;
    std::string cut_off;  // the message that says where the record is cut off; empty if it is whole
  };

  void enter(const auto& line) {
    if (heading_.heads(line)) return;
    if (runs_.empty()) first_line_hash_ = digest_of(record_line(line)).short_hex();
    heading_ = RunHeading::of(line);
    const RunHeading& stored = writer_.add_or_enter_run(heading_);
    if (order_ == RunOrder::as_latest) writer_.place_last(stored.run);
    require_same("label", stored.label, line.label);
    require_same("revision", stored.revision, line.revision);
    runs_.try_emplace(line.run, ImportedRun{writer_.run_id(), line.started});
    summary_.runs.insert(line.run);
  }

  void require_same(std::string_view field, const std::string& stored, const std::string& given) const {
    if (given.empty() || given == stored) return;
    throw InputError(reader_.position(), fmt::format("this conflicts with run {}, whose {} is '{}', not '{}'",
                                                     heading_.run, field, stored, given));
  }

  void import_line(const Result& result) {
    enter(result);
    const auto stored = writer_.add(result);
    if (!stored) {
      ++summary_.added;
      return;
    }
    const bool resumed = stored->status == Status::error || result.status == Status::error;
    if (on_conflict_ == OnConflict::refuse && !resumed && !is_from_another_host(*stored, result))
      require_same(*stored, result);
    if (precedence(result.status) > precedence(stored->status)) {
      writer_.replace(result);
      ++summary_.replaced;
    } else {
      ++summary_.already_there;
    }
  }

  void require_same(const Result& stored, const Result& result) const {
    Result given = result;
    given.started = stored.started;
    given.label = stored.label;
    given.revision = stored.revision;
    // Either side may have guessed its test from the name.
    given.test = stored.test;
    const auto field = std::ranges::find_if(result_columns, [&](const ResultField& column) {
      return std::visit([&](auto member) { return stored.*member != given.*member; }, column.member);
    });
    if (field == result_columns.end()) return;
    throw InputError(reader_.position(),
                     fmt::format("this conflicts with the result that run {} has for {} {}: its {} is '{}', not '{}'",
                                 result.run, result.case_name, Slot::of(result).text(), field->name,
                                 shorten(field_text(stored, *field), 80), shorten(field_text(given, *field), 80)));
  }

  void import_line(const RunPart& part) {
    enter(part);
    auto& parts = runs_.at(part.run).parts;
    std::erase_if(parts, [&](const RunPart& earlier) { return is_same_share(earlier, part); });
    parts.push_back(part);
  }

  void take_cut_off(const Result& fragment) {
    if (runs_.empty()) throw InputError(reader_.position(), "the only line is cut off");
    if (const auto time = parse_timestamp(fragment.started); time && !fragment.run.empty()) {
      enter(RunPart{.run = fragment.run, .started = timestamp_text(*time)});
    }
    const std::string& run = runs_.contains(fragment.run) ? fragment.run : heading_.run;
    const std::string& what = runs_.at(run).cut_off = reader_.position().text() + ": the last line is cut off";
    summary_.warnings.push_back(fmt::format("{} and was dropped; run {} is interrupted", what, run));
  }

  void finish(const std::string& name, ImportedRun& run) const {
    // If the file is cut off but none of its parts is interrupted, this stand-in part marks the run as interrupted.
    // Importing the whole file later removes the stand-in.
    const RunPart stand_in{.run = name,
                           .started = run.started,
                           .command = std::string(cut_off_command),
                           .plan_hash = first_line_hash_,
                           .state = RunState::interrupted,
                           .gaps = {run.cut_off}};
    drop_part(database_, run.id, stand_in);
    bool unfinished = false;
    const std::vector<ResultGroup> groups = result_groups(database_, run.id);
    for (const auto& [id, stored] : stored_parts(database_, run.id)) {
      if (stored.command == excerpt_command && missing_results(stored, groups) == 0)
        drop_part(database_, run.id, stored);
    }
    for (RunPart& part : run.parts) {
      const bool is_short = missing_results(part, groups) > 0;
      if (part.command == excerpt_command && !is_short) continue;
      if (part.state == RunState::running || is_short) part.state = RunState::interrupted;
      unfinished |= part.state == RunState::interrupted;
      if (part.state == RunState::complete || !is_stored_as_complete(run.id, part)) store_part(database_, run.id, part);
    }
    if (!run.cut_off.empty() && !unfinished) store_part(database_, run.id, stand_in);
  }

  // Importing an earlier, unfinished copy of a record must not turn a complete part back into an interrupted part.
  bool is_stored_as_complete(std::int64_t run, const RunPart& part) const {
    return std::ranges::any_of(stored_parts(database_, run), [&](const auto& row) {
      return row.second.state == RunState::complete && is_same_share(row.second, part);
    });
  }

  void warn_of_unknown(const std::string& key) {
    std::vector<std::string> known;
    known.reserve(result_fields.size());
    for (const ResultField& field : result_fields) known.emplace_back(field.name);
    summary_.warnings.push_back(fmt::format("{}: '{}' is no field of a result and was ignored{}",
                                            reader_.position().file, shorten(key, 60), did_you_mean(key, known)));
  }

  const HistoryDatabase& database_;
  ResultWriter writer_;
  RecordReader& reader_;
  RunOrder order_;
  OnConflict on_conflict_;
  RunHeading heading_;
  std::string first_line_hash_;
  std::map<std::string, ImportedRun> runs_;
  ImportSummary summary_;
};

}  // namespace

ImportSummary import_record(const fs::path& database, const fs::path& record, RunOrder order) {
  RecordReader reader(record);
  // The first line is read before the database is opened, so that a missing or wrong file creates no database.
  const RecordReader::Line first = reader.next();
  if (first == RecordReader::Line::end) throw InputError(reader.position().file + ": this record is empty");
  const HistoryDatabase history(database, HistoryDatabase::Access::create);
  return RecordImport(history, reader, order, OnConflict::refuse).run(first);
}

ImportSummary merge_record(const fs::path& database, RecordReader record, RunOrder order) {
  const HistoryDatabase history(database, HistoryDatabase::Access::create);
  return RecordImport(history, record, order, OnConflict::keep_worse).run(record.next());
}

}  // namespace warpcheck
