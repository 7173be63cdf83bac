#include "toolchain/executable.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <re2/re2.h>

#include <cstring>
#include <fstream>
#include <memory>

#include "support/errors.hpp"
#include "support/processor.hpp"

namespace warpcheck {
namespace {

// Calls visit(elf, name, header, data) for each section. The file is mapped, since a library may be huge.
void for_each_host_section(const fs::path& file, const auto& visit) {
  static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
  const FileDescriptor descriptor = open_file(file, O_RDONLY);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(ready ? elf_begin(descriptor.get(), ELF_C_READ_MMAP, nullptr) : nullptr,
                                                elf_end);
  std::size_t names = 0;
  if (!elf || elf_getshdrstrndx(elf.get(), &names) != 0) throw HostError(file.string() + " is damaged or cut off");
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    const char* name = gelf_getshdr(section, &header) ? elf_strptr(elf.get(), names, header.sh_name) : nullptr;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (name != nullptr && data != nullptr) visit(elf.get(), std::string_view(name), header, data);
  }
}

}  // namespace

std::vector<std::string> needed_libraries(const fs::path& file) {
  std::vector<std::string> libraries;
  for_each_host_section(file, [&](Elf* elf, std::string_view, const GElf_Shdr& header, Elf_Data* data) {
    GElf_Dyn entry{};
    for (int n = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, n, &entry) != nullptr; ++n) {
      const char* name = entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
      if (name != nullptr) libraries.emplace_back(name);
    }
  });
  return libraries;
}

std::vector<std::string> imported_symbols(const fs::path& file) {
  std::vector<std::string> names;
  for_each_host_section(file, [&](Elf* elf, std::string_view, const GElf_Shdr& header, Elf_Data* data) {
    GElf_Sym symbol{};
    for (int n = 1; header.sh_type == SHT_DYNSYM && gelf_getsym(data, n, &symbol) != nullptr; ++n) {
      const char* name = symbol.st_shndx == SHN_UNDEF ? elf_strptr(elf, header.sh_link, symbol.st_name) : nullptr;
      if (name != nullptr) names.emplace_back(name);
    }
  });
  return names;
}

std::string section_contents(const fs::path& file, std::string_view section) {
  std::string contents;
  for_each_host_section(file, [&](Elf*, std::string_view name, const GElf_Shdr&, const Elf_Data* data) {
    if (name == section && data->d_buf != nullptr) contents.append(static_cast<const char*>(data->d_buf), data->d_size);
  });
  return contents;
}

bool is_host_binary(const fs::path& file) {
  Elf64_Ehdr header{};
  std::ifstream(file).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == host_processor.elf_machine &&
         header.e_type != ET_CORE;
}

bool belongs_to_the_host(const std::string& library) {
  static const RE2 of_the_host(R"((ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv|cuda|nvidia-.*))\.so.*)");
  return RE2::FullMatch(library, of_the_host);
}

}  // namespace warpcheck
