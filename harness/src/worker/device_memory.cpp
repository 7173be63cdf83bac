#include "worker/device_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "data/element.hpp"
#include "data/struct_fields.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t smallest_arena = 1 << 20;
constexpr std::uint64_t largest_kept_arena = std::uint64_t{2} << 30;
constexpr unsigned most_threads = 16;
// A copy from the GPU is less than half as fast into memory that is still in a core's cache, so each thread rotates
// through several staging buffers.
constexpr std::size_t buffers_a_thread = 4;

DeviceAddress place_symbol(Device& device, const std::string& symbol, Datum& datum) {
  const SymbolPlace place = device.symbol(symbol);
  if (place.bytes != datum.bytes()) {
    throw DeviceFault{
        Verdict::failed(Cause::arguments,
                        fmt::format("the symbol {} has {}, but {} × {} is {}", datum.name, counted(place.bytes, "byte"),
                                    with_commas(datum.count), datum.type_name, with_commas(datum.bytes())))};
  }
  if (datum.initial.kind == ValueSource::Kind::none) {
    datum.initial = {.kind = ValueSource::Kind::values, .literals = std::string(place.bytes, '\0')};
    device.download(std::as_writable_bytes(std::span(datum.initial.literals)), place.address);
  }
  return place.address;
}

}  // namespace

DeviceMemory::DeviceMemory(Device& device)
    : device_(device), copier_staging_(std::min(core_count(), most_threads)), copiers_(most_threads) {}

void DeviceMemory::reserve(std::uint64_t bytes) {
  if (bytes <= arena_bytes_) return;
  intact_inputs_.clear();
  if (std::exchange(arena_bytes_, 0) > 0) device_.release(arena_);
  bytes = std::max(bytes, smallest_arena);
  arena_ = device_.allocate(bytes);
  arena_bytes_ = bytes;
}

void DeviceMemory::trim() {
  if (arena_bytes_ <= largest_kept_arena) return;
  arena_bytes_ = 0;
  device_.release(arena_);
}

void DeviceMemory::place(Execution& execution) {
  const bool bare = execution.mode == Execution::Mode::bare;
  std::uint64_t total = 0;
  for (const Datum& datum : execution.data)
    total += bare || datum.space == Datum::Space::symbol ? 0 : guarded_bytes(datum);
  reserve(total);

  addresses_.clear();
  DeviceAddress next = arena_;
  for (std::size_t n = 0; n < execution.data.size(); ++n) {
    Datum& datum = execution.data[n];
    if (datum.space == Datum::Space::symbol) {
      addresses_.push_back(place_symbol(device_, execution.symbols[n], datum));
    } else if (bare) {
      addresses_.push_back(device_.allocate(std::max<std::uint64_t>(datum.bytes(), 1)));
    } else {
      addresses_.push_back(next + front_guard_bytes);
      next += guarded_bytes(datum);
    }
  }
  for (Datum& table : execution.data) {
    if (table.pointers.empty()) continue;
    table.initial = {.kind = ValueSource::Kind::values, .literals = std::string(table.bytes(), '\0')};
    for (std::size_t n = 0; n < table.pointers.size(); ++n)
      store_element(table.initial.literals.data(), n, addresses_[table.pointers[n].datum] + table.pointers[n].offset);
  }
  layout_ = lay_out(execution.data, addresses_, bare ? Guards::none : Guards::around_buffers);
}

Digest DeviceMemory::input_key(const Transfer& transfer, const std::vector<Datum>& data) const {
  const Piece& piece = layout_.pieces[transfer.first_piece];
  const Datum& datum = data[piece.datum];
  const ValueSource& source = datum.initial;
  const bool is_one_body = transfer.end_piece == transfer.first_piece + 1 && piece.part == Piece::Part::body;
  const bool is_fixed_input = datum.space == Datum::Space::buffer && datum.expect.kind == Expectation::Kind::unchanged;
  if (!is_one_body || !is_fixed_input || source.kind == ValueSource::Kind::values) return {};
  Hasher key;
  key.add(piece.address).add(piece.offset).add(piece.bytes).add(name_of(datum.type));
  return key.add(static_cast<std::uint64_t>(source.kind))
      .add(source.literals)
      .add(source.stream)
      .add(source.file.native())
      .digest();
}

void DeviceMemory::for_each_transfer(const std::function<void(const Transfer&, std::span<std::byte>)>& visit) {
  std::uint64_t total = 0;
  for (const Transfer& transfer : layout_.transfers) total += transfer.bytes;
  std::atomic<std::size_t> next = 0;
  const auto drain = [&](std::span<std::byte>& staging, std::size_t buffers) {
    if (staging.empty()) staging = device_.allocate_staging(buffers * transfer_bytes);
    for (std::size_t n = next++, turn = 0; n < layout_.transfers.size(); n = next++, turn = (turn + 1) % buffers) {
      visit(layout_.transfers[n], staging.subspan(turn * transfer_bytes, layout_.transfers[n].bytes));
    }
  };
  const std::size_t threads = std::min<std::uint64_t>(copier_staging_.size(), total / piece_bytes);
  if (threads <= 1) return drain(own_staging_, 1);
  for (std::size_t n = 0; n < threads; ++n) copiers_.add([&, n] { drain(copier_staging_[n], buffers_a_thread); });
  copiers_.finish();
}

void DeviceMemory::fill(const std::vector<Datum>& data, Poison poison,
                        const std::function<bool(const Datum&)>& chosen) {
  const std::set<Digest> intact = std::exchange(intact_inputs_, {});
  for_each_transfer([&](const Transfer& transfer, std::span<std::byte> staging) {
    if (intact.contains(input_key(transfer, data))) return;
    const auto pieces =
        std::span(layout_.pieces).subspan(transfer.first_piece, transfer.end_piece - transfer.first_piece);
    if (std::ranges::none_of(pieces, [&](const Piece& piece) { return chosen(data[piece.datum]); })) return;
    if (std::ranges::all_of(pieces, [&](const Piece& piece) { return is_poisoned(piece, data[piece.datum]); }))
      return device_.set(transfer.address, std::byte(poison), transfer.bytes);
    for (const Piece& piece : pieces) {
      fill_piece(piece, data[piece.datum], poison, staging.subspan(piece.address - transfer.address, piece.bytes));
    }
    device_.upload(transfer.address, staging);
  });
  copy_fields(data, Direction::into_structs, chosen);
}

void DeviceMemory::copy_fields(const std::vector<Datum>& data, Direction direction,
                               const std::function<bool(const Datum&)>& chosen) {
  for (std::size_t n = 0; n < data.size(); ++n) {
    const Datum& buffer = data[n];
    if (std::ranges::none_of(buffer.fields, [&](const DatumPlace& field) { return chosen(data[field.datum]); }))
      continue;
    const std::uint64_t stride = buffer.item_bytes();
    const std::uint64_t step = piece_bytes / stride + 1;
    for (std::uint64_t first = 0; first < buffer.items(); first += step) {
      const std::uint64_t count = std::min(step, buffer.items() - first);
      std::vector<std::byte> structs(count * stride);
      device_.download(structs, addresses_[n] + first * stride);
      for (const auto& [field, offset] : buffer.fields) {
        if (!chosen(data[field])) continue;
        const std::uint64_t width = data[field].bytes() / buffer.items();
        std::vector<std::byte> packed(count * width);
        if (direction == Direction::into_structs) {
          device_.download(packed, addresses_[field] + first * width);
          scatter_field(packed, structs, offset, stride);
        } else {
          gather_field(packed, structs, offset, stride);
          device_.upload(addresses_[field] + first * width, packed);
        }
      }
      if (direction == Direction::into_structs) device_.upload(addresses_[n] + first * stride, structs);
    }
  }
}

std::vector<PieceInspection> DeviceMemory::inspect(const Execution& execution, Poison poison, const fs::path& dump,
                                                   Scrutiny scrutiny) {
  copy_fields(execution.data, Direction::out_of_structs, [](const Datum&) { return true; });
  std::map<std::size_t, FileDescriptor> dumps;
  if (!dump.empty()) {
    make_folders(dump);
    for (const std::size_t datum : execution.dumped)
      dumps[datum] = open_file(dumped_file(dump, datum), O_WRONLY | O_CREAT | O_TRUNC);
  }
  std::vector<PieceInspection> found(layout_.pieces.size());
  memo_.start_pass(execution.data, layout_, poison);
  for_each_transfer([&](const Transfer& transfer, std::span<std::byte> staging) {
    device_.download(staging, transfer.address);
    for (std::size_t n = transfer.first_piece; n < transfer.end_piece; ++n) {
      const Piece& piece = layout_.pieces[n];
      const std::span<std::byte> got = staging.subspan(piece.address - transfer.address, piece.bytes);
      if (piece.part == Piece::Part::body && dumps.contains(piece.datum)) {
        write_at(dumps.at(piece.datum).get(), piece.offset, got, dump.native());
      }
      found[n] = scrutiny == Scrutiny::verdict
                     ? memo_.inspect(n, got)
                     : inspect_piece(piece, execution.data[piece.datum], poison, got, {}, scrutiny);
    }
  });
  for (const Transfer& transfer : layout_.transfers) {
    const Digest key = input_key(transfer, execution.data);
    if (key != Digest() && found[transfer.first_piece].touched == 0) intact_inputs_.insert(key);
  }
  return found;
}

}  // namespace warpcheck
