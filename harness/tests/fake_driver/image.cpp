#include "image.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <sstream>
#include <string_view>
#include <utility>

#include "machine.hpp"

namespace warpcheck::fake {
namespace {

constexpr std::uint32_t fatbin_magic = 0xba55ed50;
constexpr unsigned char entry_point_flag = 0x10;

template <typename T>
T read_at(const char* base, std::size_t offset) {
  T value{};
  std::memcpy(&value, base + offset, sizeof value);
  return value;
}

Image read_cubin(const char* elf) {
  const auto header = read_at<Elf64_Ehdr>(elf, 0);
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(elf, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto text = [&](std::size_t table, std::size_t offset) {
    return std::string(elf + section(table).sh_offset + offset);
  };
  const bool old_layout = header.e_ident[EI_ABIVERSION] < 8;
  Image image;
  image.arch = static_cast<int>((header.e_flags >> (old_layout ? 0U : 8U)) & 0xffU);
  if ((header.e_flags & (old_layout ? 0x800U : 0x8U)) != 0) image.suffix = 'a';

  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const auto table = section(index);
    if (text(header.e_shstrndx, table.sh_name) == ".nv.compat" &&
        std::string_view(elf + table.sh_offset, 3) == "\x02\x09\x01") {
      image.suffix = 'a';
    }
    if (table.sh_type != SHT_SYMTAB) continue;
    for (std::size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(elf, table.sh_offset + offset);
      const auto name = text(table.sh_link, symbol.st_name);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
        if ((symbol.st_other & entry_point_flag) != 0) image.kernels.push_back(name);
      } else if (symbol.st_size > 0) {
        image.variables[name].resize(symbol.st_size);
      }
    }
  }
  return image;
}

// From ".const .align 4 .b8 table[16] = {...};". Initial values are left out.
void read_ptx_variable(std::istream& words, Image& image) {
  std::string type;
  std::string word;
  while (words >> word && (word[0] == '.' || std::isdigit(word[0]) != 0)) type = word;
  const auto end = word.find_first_of("[;");
  const auto count = word.find('[') == std::string::npos ? 1 : std::stoul(word.substr(end + 1));
  image.variables[word.substr(0, end)].resize(count * std::stoul(type.substr(2)) / 8);
}

Image read_ptx(const char* text) {
  Image image;
  image.is_ptx = true;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string word;
    while (words >> word && (word == ".visible" || word == ".weak")) continue;
    if (word == ".version" && words >> word) {
      image.ptx_version = std::stoi(word) * 10 + (word.back() - '0');
    } else if (word == ".target" && words >> word) {
      std::size_t digits = 0;
      image.arch = std::stoi(word.substr(3), &digits);
      if (std::isalpha(word[3 + digits]) != 0) image.suffix = word[3 + digits];
    } else if (word == ".entry" && words >> word) {
      image.kernels.push_back(word.substr(0, word.find('(')));
    } else if (word == ".const" || word == ".global") {
      read_ptx_variable(words, image);
    }
  }
  return image;
}

std::vector<Image> read_images(const char* bytes) {
  if (std::strncmp(bytes, ELFMAG, SELFMAG) == 0) return {read_cubin(bytes)};
  if (read_at<std::uint32_t>(bytes, 0) != fatbin_magic) return {read_ptx(bytes)};

  std::vector<Image> images;
  const char* entry = bytes + read_at<std::uint16_t>(bytes, 6);
  const char* const end = entry + read_at<std::uint64_t>(bytes, 8);
  while (entry < end) {
    const char* payload = entry + read_at<std::uint32_t>(entry, 4);
    const auto size = read_at<std::uint64_t>(entry, 8);
    const bool is_ptx = read_at<std::uint16_t>(entry, 0) == 1;
    images.push_back(is_ptx ? read_ptx(std::string(payload, size).c_str()) : read_cubin(payload));
    entry = payload + size;
  }
  return images;
}

bool fits(const Image& image, int cc) {
  if (image.suffix == 'a') return image.arch == cc;
  const bool any_later_gpu = image.is_ptx && image.suffix == 0;
  return image.arch <= cc && (any_later_gpu || image.arch / 10 == cc / 10);
}

}  // namespace

std::string Image::target() const {
  return (is_ptx ? "compute_" : "sm_") + std::to_string(arch) + std::string(suffix != 0 ? 1 : 0, suffix);
}

Error load_image(const void* bytes, int cc, Image& loaded) {
  const auto* const start = static_cast<const char*>(bytes);
  auto images = read_images(start);
  if (images.empty() || images[0].arch == 0) return invalid_image;
  const bool bare_ptx = images[0].is_ptx && read_at<std::uint32_t>(start, 0) != fatbin_magic;

  std::erase_if(images, [&](const Image& image) { return !fits(image, cc); });
  if (images.empty()) return bare_ptx ? invalid_ptx : no_binary_for_gpu;
  loaded = std::ranges::max(images, {}, [](const Image& image) { return std::pair(!image.is_ptx, image.arch); });
  return loaded.ptx_version > driver_limits().ptx ? unsupported_ptx_version : success;
}

}  // namespace warpcheck::fake
