#include "toolchain/image.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "support/errors.hpp"

namespace warpcheck {
namespace {

constexpr std::uint32_t fat_binary_magic = 0xBA55ED50;

struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct FatEntry {
  enum Kind : std::uint16_t { ptx = 1, cubin = 2 };
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t arch;
  std::uint64_t name_place;
  std::uint64_t flags;

  char arch_suffix() const { return (flags & 1 << 20) != 0 ? 'a' : (flags & 1 << 21) != 0 ? 'f' : '\0'; }
};

// Removes a header and its payload from the front of `rest`, and returns both.
template <class Header>
std::pair<Header, std::string_view> take_part(std::string_view& rest) {
  Header header{};
  if (rest.size() >= sizeof header) std::memcpy(&header, rest.data(), sizeof header);
  if (header.header_size < sizeof header || header.header_size > rest.size() ||
      header.size > rest.size() - header.header_size) {
    throw HostError("a compiled image is cut off");
  }
  const std::string_view payload = rest.substr(header.header_size, header.size);
  rest.remove_prefix(header.header_size + header.size);
  return {header, payload};
}

}  // namespace

std::vector<CodeObject> read_image(std::string_view image) {
  if (image.starts_with("\177ELF")) return {read_cubin(image)};
  auto [header, entries] = take_part<FatHeader>(image);
  if (header.magic != fat_binary_magic) throw HostError("a compiled image is neither a cubin nor a fat binary");
  std::vector<CodeObject> objects;
  while (!entries.empty()) {
    const auto [entry, payload] = take_part<FatEntry>(entries);
    if (entry.compressed_size != 0 || (entry.kind != FatEntry::ptx && entry.kind != FatEntry::cubin)) continue;
    objects.push_back(entry.kind == FatEntry::ptx ? read_ptx(payload) : read_cubin(payload));
    objects.back().arch = static_cast<int>(entry.arch);
    objects.back().arch_suffix = entry.arch_suffix();
  }
  return objects;
}

std::vector<CodeObject> read_images(std::string_view images) {
  std::vector<CodeObject> objects;
  for (const std::string_view image : split_images(images))
    std::ranges::move(read_image(image), std::back_inserter(objects));
  return objects;
}

std::vector<std::string_view> split_images(std::string_view images) {
  std::vector<std::string_view> each;
  for (std::size_t start = 0; (start = images.find_first_not_of('\0')) != std::string_view::npos;) {
    images.remove_prefix(start);
    const std::string_view rest = images;
    take_part<FatHeader>(images);
    each.push_back(rest.substr(0, rest.size() - images.size()));
  }
  return each;
}

std::vector<Arch> archs_in(std::string_view fat_binary) {
  std::vector<Arch> archs;
  for (std::string_view entries = take_part<FatHeader>(fat_binary).second; !entries.empty();) {
    const FatEntry entry = take_part<FatEntry>(entries).first;
    if (entry.kind != FatEntry::ptx && entry.kind != FatEntry::cubin) continue;
    archs.push_back({entry.kind == FatEntry::ptx ? Arch::Form::ptx : Arch::Form::machine_code,
                     static_cast<int>(entry.arch), entry.arch_suffix()});
  }
  return archs;
}

}  // namespace warpcheck
