#include "data/npy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <string>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// NumPy itself refuses headers of more than 10,000 bytes.
constexpr std::size_t longest_npy_header = 16384;

struct Dtype {
  ElementType type;
  std::string_view code;
  std::string_view name;
};

// NumPy has no bfloat16 or fp8. It saves most of these types, which the ml_dtypes package provides, as raw bytes.
constexpr auto dtypes = std::to_array<Dtype>({
    {ElementType::i8, "i1", "int8"},
    {ElementType::u8, "u1", "uint8"},
    {ElementType::i16, "i2", "int16"},
    {ElementType::u16, "u2", "uint16"},
    {ElementType::i32, "i4", "int32"},
    {ElementType::u32, "u4", "uint32"},
    {ElementType::i64, "i8", "int64"},
    {ElementType::u64, "u8", "uint64"},
    {ElementType::boolean, "b1", "bool"},
    {ElementType::f16, "f2", "float16"},
    {ElementType::f32, "f4", "float32"},
    {ElementType::f64, "f8", "float64"},
    {ElementType::bf16, "V2", "raw 2-byte"},
    {ElementType::fp8_e4m3, "V1", "raw 1-byte"},
    {ElementType::fp8_e5m2, "V1", "raw 1-byte"},
    {ElementType::fp8_e5m2, "f1", "float8_e5m2"},
});

void check_dtype(const std::string& code, ElementType type) {
  if (std::ranges::any_of(dtypes, [&](const Dtype& dtype) { return dtype.type == type && dtype.code == code; })) return;
  const auto* held = std::ranges::find(dtypes, code, &Dtype::code);
  const Dtype& wanted = *std::ranges::find(dtypes, type, &Dtype::type);
  throw InputError(fmt::format("it holds {} values, not {}; change the type, or save {}",
                               held != dtypes.end() ? std::string(held->name) : "'" + code + "'", name_of(type),
                               wanted.code[0] == 'V' ? fmt::format("the bit patterns with .view('{}')", wanted.code)
                                                     : fmt::format("it with .astype('{}')", wanted.name)));
}

// Returns the header's Python dictionary, which follows the magic bytes, the version and the dictionary's length.
std::string_view npy_dictionary(std::string_view start) {
  if (start.starts_with("PK")) throw InputError("it is an .npz archive; save one array with numpy.save");
  if (start.starts_with("version https://git-lfs")) throw InputError("it is a Git LFS pointer; run git lfs pull");
  if (!start.starts_with("\x93NUMPY")) throw InputError("it is not a NumPy .npy file");
  if (start.size() < 12) throw InputError("it is cut short, inside its header");
  const int version = start[6] & 0xff;
  if (version < 1 || version > 3) throw InputError(fmt::format("it is of format {}; 1 to 3 can be read", version));
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &start[8], length_bytes);
  if (8 + length_bytes + length > longest_npy_header) throw InputError("its header is too long for a plain array");
  if (8 + length_bytes + length > start.size()) throw InputError("it is cut short, inside its header");
  return start.substr(8 + length_bytes, length);
}

std::vector<std::uint64_t> npy_shape(std::string_view tuple) {
  std::vector<std::uint64_t> shape;
  tuple = trim(tuple);
  if (tuple.ends_with(',')) tuple.remove_suffix(1);
  for (const std::string& piece : split(tuple, ',')) {
    std::string_view digits = trim(piece);
    if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2 wrote long integers as 3L
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), shape.emplace_back());
    if (error != std::errc() || end != digits.data() + digits.size()) throw InputError("its shape is damaged");
  }
  return shape;
}

NpyLayout inspect_open_npy(const FileDescriptor& input, const fs::path& file, ElementType type) {
  const std::uint64_t size = fs::file_size(file);
  std::string start(std::min<std::uint64_t>(size, longest_npy_header), '\0');
  read_at(input.get(), 0, std::as_writable_bytes(std::span(start)), file.native());
  try {
    return parse_npy_header(start, size, type);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use {}: {}", file.filename().string(), error.what()));
  }
}

}  // namespace

NpyLayout parse_npy_header(std::string_view start, std::uint64_t file_size, ElementType type) {
  static const RE2 descr_entry(R"(['"]descr['"]\s*:\s*['"]([<>|=]?)([\w\[\]]{1,16})['"])", RE2::Latin1);
  static const RE2 fields_entry(R"(['"]descr['"]\s*:\s*\[)", RE2::Latin1);
  static const RE2 order_entry(R"(['"]fortran_order['"]\s*:\s*(True|False))", RE2::Latin1);
  static const RE2 shape_entry(R"(['"]shape['"]\s*:\s*\(([^)]*)\))", RE2::Latin1);

  const std::string_view dictionary = npy_dictionary(start);
  if (RE2::PartialMatch(dictionary, fields_entry))
    throw InputError("it holds records; save one field as a plain array");
  std::string byte_order;
  std::string code;
  std::string fortran_order;
  std::string tuple;
  if (!RE2::PartialMatch(dictionary, descr_entry, &byte_order, &code) ||
      !RE2::PartialMatch(dictionary, order_entry, &fortran_order) ||
      !RE2::PartialMatch(dictionary, shape_entry, &tuple)) {
    throw InputError("its header is damaged");
  }
  check_dtype(code, type);

  NpyLayout layout{.shape = npy_shape(tuple), .big_endian = byte_order == ">"};
  layout.data_offset = static_cast<std::uint64_t>(dictionary.data() - start.data()) + dictionary.size();
  if (fortran_order == "True" && std::ranges::count_if(layout.shape, [](std::uint64_t n) { return n > 1; }) > 1) {
    throw InputError("it is in Fortran order; save numpy.ascontiguousarray(a) for rows, or a.T for columns");
  }
  std::uint64_t bytes = size_of(type);
  for (const std::uint64_t extent : layout.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) throw InputError("its shape is damaged");
  }
  if (bytes == 0) throw InputError("it holds no elements");
  if (const std::uint64_t held = file_size - layout.data_offset; held != bytes) {
    throw InputError(fmt::format("it {}: its shape needs {} of data, and it has {}",
                                 held < bytes ? "is cut short" : "holds more than one array", counted(bytes, "byte"),
                                 with_commas(held)));
  }
  layout.count = bytes / size_of(type);
  if (layout.shape.empty()) layout.shape = {1};
  return layout;
}

NpyLayout inspect_npy(const fs::path& file, ElementType type) {
  return inspect_open_npy(open_file(file, O_RDONLY), file, type);
}

void read_npy(const fs::path& file, ElementType type, std::uint64_t first, std::span<std::byte> into) {
  const FileDescriptor input = open_file(file, O_RDONLY);
  const NpyLayout layout = inspect_open_npy(input, file, type);
  const std::size_t size = size_of(type);
  read_at(input.get(), layout.data_offset + first * size, into, file.native());
  for (std::size_t at = 0; layout.big_endian && at < into.size(); at += size) {
    std::ranges::reverse(into.subspan(at, size));
  }
}

std::string npy_header(ElementType type, const std::vector<std::uint64_t>& shape) {
  constexpr std::size_t preamble_bytes = 10;
  constexpr std::size_t alignment = 64;
  const std::string_view code = std::ranges::find(dtypes, type, &Dtype::type)->code;
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                       code[0] == 'V' || size_of(type) == 1 ? '|' : '<', code, fmt::join(shape, ", "),
                                       shape.size() == 1 ? "," : "");
  dictionary.append(-(preamble_bytes + dictionary.size() + 1) % alignment, ' ').push_back('\n');
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dictionary.size() & 0xff) +
         static_cast<char>(dictionary.size() >> 8) + dictionary;
}

}  // namespace warpcheck
