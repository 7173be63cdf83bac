#include "worker/device_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "data/element.hpp"
#include "data/struct_fields.hpp"
#include "data/weak_checks.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t most_bytes_kept = std::uint64_t{2} << 30;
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
    device.read(std::as_writable_bytes(std::span(datum.initial.literals)), place.address);
    // Only now is it known what an idle kernel would leave in it.
    if (Verdict weak = refuse_weak_checks({datum}); !weak.passed()) throw DeviceFault{std::move(weak)};
  }
  if (datum.must_start_as_zeros && datum.initial.literals.find_first_not_of('\0') != std::string::npos) {
    throw DeviceFault{Verdict::unknown(
        Cause::reference, fmt::format("the source initialises {}, but `reference.run` cannot see that; give the same "
                                      "values under `symbols`",
                                      datum.name))};
  }
  return place.address;
}

// A sanitizer must find the outputs as nothing has set them.
bool is_filled(const Datum& datum, const Execution& execution) {
  return execution.mode != Execution::Mode::bare || !datum.is_output();
}

}  // namespace

DeviceMemory::DeviceMemory(Device& device) : device_(device), copiers_(most_threads) {}

const Region& DeviceMemory::region_for(std::size_t datum, std::uint64_t bytes) {
  regions_.resize(std::max(regions_.size(), datum + 1));
  Region& region = regions_[datum];
  if (region.bytes >= bytes) return region;
  release(region);
  return region = {device_.allocate_fenced(bytes), bytes};
}

void DeviceMemory::release(Region& region) {
  if (region.bytes > 0) device_.release_fenced(region.start, std::exchange(region.bytes, 0));
}

void DeviceMemory::trim() {
  std::uint64_t kept = 0;
  for (Region& region : regions_) {
    if (kept + region.bytes > most_bytes_kept) release(region);
    kept += region.bytes;
  }
}

void DeviceMemory::place(Execution& execution, const PassSetup& setup) {
  std::vector<Placement> placements;
  addresses_.clear();
  for (std::size_t n = 0; n < execution.data.size(); ++n) {
    Datum& datum = execution.data[n];
    if (datum.space == Datum::Space::symbol) {
      placements.push_back({place_symbol(device_, execution.symbols[n], datum)});
    } else if (execution.mode == Execution::Mode::bare) {
      placements.push_back({device_.allocate(std::max<std::uint64_t>(datum.bytes(), 1))});
    } else {
      placements.push_back(placement_in(region_for(n, region_bytes_for(datum, setup)), execution, n, setup));
    }
    addresses_.push_back(placements.back().address);
  }
  for (Datum& table : execution.data) {
    if (table.pointers.empty()) continue;
    table.initial = {.kind = ValueSource::Kind::values, .literals = std::string(table.bytes(), '\0')};
    for (std::size_t n = 0; n < table.pointers.size(); ++n)
      store_element(table.initial.literals.data(), n, addresses_[table.pointers[n].datum] + table.pointers[n].offset);
  }
  layout_ = lay_out(execution.data, placements, setup);
}

void DeviceMemory::transfer(Direction direction, const PieceTest& is_chosen, const PieceVisitor& visit) {
  const auto move = [&](const Transfer& transfer, std::span<std::byte> staging) {
    const auto for_each_chosen = [&](const PieceVisitor& use) {
      for (std::size_t n = transfer.first_piece; n < transfer.end_piece; ++n) {
        const Piece& piece = layout_.pieces[n];
        if (piece.bytes > 0 && is_chosen(piece)) use(n, staging.subspan(piece.staging_offset, piece.bytes));
      }
    };
    // A copy must not span two allocations, even adjacent ones, so only a datum's own pieces are joined.
    std::vector<Copy> copies;
    for_each_chosen([&, last = std::size_t{0}](std::size_t n, std::span<std::byte> bytes) mutable {
      if (!copies.empty() && last + 1 == n && layout_.pieces[last].datum == layout_.pieces[n].datum) {
        copies.back().host = {copies.back().host.data(), copies.back().host.size() + bytes.size()};
      } else {
        copies.push_back({layout_.pieces[n].address, bytes});
      }
      last = n;
    });
    if (direction == Direction::from_device) device_.download(copies);
    for_each_chosen(visit);
    if (direction == Direction::to_device) device_.upload(copies);
  };
  std::atomic<std::size_t> next = 0;
  const auto drain = [&](std::size_t slot, std::size_t buffers) {
    const std::span<std::byte> staging = device_.staging(slot, buffers * transfer_bytes);
    for (std::size_t n = next++, turn = 0; n < layout_.transfers.size(); n = next++, turn = (turn + 1) % buffers)
      move(layout_.transfers[n], staging.subspan(turn * transfer_bytes, transfer_bytes));
  };
  std::uint64_t total = 0;
  for (const Transfer& transfer : layout_.transfers) total += transfer.bytes;
  static const unsigned most = std::min(core_count(), most_threads);
  const std::size_t threads = std::min<std::uint64_t>(most, total / piece_bytes);
  if (threads <= 1) return drain(0, 1);
  for (std::size_t n = 1; n <= threads; ++n) copiers_.add([&, n] { drain(n, buffers_a_thread); });
  copiers_.finish();
}

void DeviceMemory::poison_margins(const Datum& buffer, std::size_t index, const PassSetup& setup) {
  const auto set = [&](Zone::Part side, DeviceAddress start, DeviceAddress end) {
    device_.set(start, poison_word(buffer.type, poison_of_guards(buffer, setup.poison_at({side, index}))), end - start);
  };
  const DeviceAddress end = addresses_[index] + (buffer.bytes() & ~std::uint64_t{7});
  set(Zone::Part::before, addresses_[index] - usual_margin_bytes, addresses_[index]);
  set(Zone::Part::after, end, end + usual_margin_bytes);
}

void DeviceMemory::fill(const Execution& execution, const PassSetup& setup) {
  const std::vector<Datum>& data = execution.data;
  for (std::size_t n = 0; n < data.size() && setup.poisons_margins; ++n) {
    if (data[n].has_fences()) poison_margins(data[n], n, setup);
  }
  // The device poisons the whole pieces of a large output by itself.
  const auto is_set_there = [&](const Piece& piece) {
    return piece.bytes == piece_bytes && is_poisoned(piece, data[piece.datum]);
  };
  for (const Piece& piece : layout_.pieces) {
    const Datum& datum = data[piece.datum];
    if (piece.offset == 0 && is_set_there(piece) && is_filled(datum, execution))
      device_.set(piece.address, poison_word(datum.type, piece.poison), datum.bytes() / piece_bytes * piece_bytes);
  }
  transfer(
      Direction::to_device,
      [&](const Piece& piece) { return is_filled(data[piece.datum], execution) && !is_set_there(piece); },
      [&](std::size_t n, std::span<std::byte> bytes) {
        fill_piece(layout_.pieces[n], data[layout_.pieces[n].datum], bytes);
      });
  copy_fields(execution, FieldDirection::into_structs);
}

void DeviceMemory::copy_fields(const Execution& execution, FieldDirection direction) {
  const std::vector<Datum>& data = execution.data;
  const auto chosen = [&](const Datum& field) { return is_filled(field, execution); };
  for (std::size_t n = 0; n < data.size(); ++n) {
    const Datum& buffer = data[n];
    if (std::ranges::none_of(buffer.fields, [&](const DatumPlace& field) { return chosen(data[field.datum]); }))
      continue;
    const std::uint64_t stride = buffer.item_bytes();
    const std::uint64_t step = piece_bytes / stride + 1;
    for (std::uint64_t first = 0; first < buffer.items(); first += step) {
      const std::uint64_t count = std::min(step, buffer.items() - first);
      std::vector<std::byte> structs(count * stride);
      device_.read(structs, addresses_[n] + first * stride);
      for (const auto& [field, offset] : buffer.fields) {
        if (!chosen(data[field])) continue;
        const std::uint64_t width = data[field].bytes() / buffer.items();
        std::vector<std::byte> packed(count * width);
        if (direction == FieldDirection::into_structs) {
          device_.read(packed, addresses_[field] + first * width);
          scatter_field(packed, structs, offset, stride);
        } else {
          gather_field(packed, structs, offset, stride);
          device_.write(addresses_[field] + first * width, packed);
        }
      }
      if (direction == FieldDirection::into_structs) device_.write(addresses_[n] + first * stride, structs);
    }
  }
}

std::vector<PieceInspection> DeviceMemory::inspect(const Execution& execution, Scrutiny scrutiny) {
  copy_fields(execution, FieldDirection::out_of_structs);
  std::vector<PieceInspection> found(layout_.pieces.size());
  memo_.begin_pass(execution.data, layout_);
  const auto is_checked = [&](const Piece& piece) {
    return piece.part != Zone::Part::body || execution.data[piece.datum].expect.kind != Expectation::Kind::ignored;
  };
  transfer(Direction::from_device, is_checked,
           [&](std::size_t n, std::span<std::byte> got) { found[n] = memo_.inspect(n, got, scrutiny); });
  memo_.end_pass();
  return found;
}

void DeviceMemory::dump(const std::vector<std::size_t>& chosen, const fs::path& folder) {
  make_folders(folder);
  std::map<std::size_t, FileDescriptor> files;
  for (const std::size_t datum : chosen)
    files[datum] = open_file(dumped_file(folder, datum), O_WRONLY | O_CREAT | O_TRUNC);
  transfer(
      Direction::from_device,
      [&](const Piece& piece) { return piece.part == Zone::Part::body && files.contains(piece.datum); },
      [&](std::size_t n, std::span<std::byte> got) {
        write_at(files.at(layout_.pieces[n].datum).get(), layout_.pieces[n].offset, got, folder.native());
      });
}

}  // namespace warpcheck
