#include "lifecycle/slurm/slurm_node.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "history/record/record_reader.hpp"

namespace warpcheck {

SlurmNode::SlurmNode(std::string name, const fs::path& folder) : name_(std::move(name)), stem_(folder / name_) {}

bool SlurmNode::is_whole() const {
  return is_complete() && part_->gaps.empty() &&
         std::ranges::none_of(results_, [](const auto& entry) { return entry.second.status == Status::error; });
}

bool SlurmNode::record(const Result& result) {
  if (result.device.empty()) return false;
  const auto [kept, is_new] = results_.try_emplace(LaneKey::of(result), result);
  // The history has the output, which may be large.
  std::string().swap(kept->second.output);
  return is_new;
}

std::string SlurmNode::new_lines() {
  // Reopen the file each time, because NFS checks for another host's writes when a file is opened.
  const FileDescriptor file = open_file(record(), O_RDONLY);
  std::string text(std::max<std::int64_t>(lseek(file.get(), 0, SEEK_END) - bytes_read_, 0), '\0');
  read_at(file.get(), bytes_read_, std::as_writable_bytes(std::span(text)), record().native());
  // Leave an incomplete write for the next call, so that the results of one lane stay together. NFS shows zeros in
  // place of data that has not arrived yet.
  if (!text.ends_with('\n') || text.find('\0') != std::string::npos) return {};
  bytes_read_ += text.size();
  return text;
}

std::vector<Result> SlurmNode::read_on() {
  std::vector<Result> news;
  if (!damage_.empty()) return news;
  try {
    RecordReader reader(record(), new_lines());
    for (auto line = reader.next(); line != RecordReader::Line::end; line = reader.next()) {
      if (line == RecordReader::Line::part) part_ = reader.part();
      if (line == RecordReader::Line::result && record(reader.result())) news.push_back(reader.result());
    }
  } catch (const std::runtime_error& error) {
    damage_ = error.what();
  }
  return news;
}

std::vector<Result> SlurmNode::recall(const std::vector<RunPart>& parts, const std::vector<Result>& verdicts) {
  for (const RunPart& part : parts) {
    if (part.host == name_ && part.command == "run") part_ = part;
  }
  for (const Result& result : verdicts) {
    if (result.host == name_) record(result);
  }
  std::vector<Result> unseen = read_on();
  std::erase_if(unseen, [](const Result& result) { return result.status == Status::error; });
  std::erase_if(results_, [](const auto& entry) { return entry.second.status == Status::error; });
  return unseen;
}

void SlurmNode::prepare_for_job() {
  if (part_) {
    part_->state = RunState::running;
    part_->gaps.clear();
  }
  // Replace the files instead of truncating them, since a cancelled job may still be writing to the old files.
  for (const fs::path& file : {record(), log()}) publish_file(file, "");
  bytes_read_ = 0;
  damage_.clear();
}

void SlurmNode::mark_interrupted() {
  if (part_) part_->state = RunState::interrupted;
}

}  // namespace warpcheck
