#include <gelf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>

#include "support/errors.hpp"
#include "support/hash.hpp"
#include "toolchain/image.hpp"

namespace warpcheck {
namespace {

// The kinds of record that are read from .nv.info sections.
enum InfoAttribute : std::uint8_t {
  max_threads = 0x05,
  required_threads = 0x10,
  parameter = 0x17,
  register_count = 0x2f,
  large_parameter = 0x45
};
constexpr unsigned char kernel_flag = 0x10;  // in st_other
constexpr unsigned char cuda_object = 13;    // a variable's symbol type before linking

[[noreturn]] void refuse_cubin() { throw HostError("a compiled image is damaged or cut off"); }

// Calls visit(attribute, words) for each record that has a payload.
void for_each_record(std::string_view info, const auto& visit) {
  constexpr char with_payload = 4;
  while (info.size() >= 4) {
    std::uint16_t size = 0;
    if (info[0] == with_payload) std::memcpy(&size, info.data() + 2, sizeof size);
    if (4U + size > info.size()) refuse_cubin();
    std::array<std::uint32_t, 3> words{};
    std::memcpy(words.data(), info.data() + 4, std::min<std::size_t>(size, sizeof words));
    if (size > 0) visit(static_cast<std::uint8_t>(info[1]), words);
    info.remove_prefix(4 + size);
  }
}

class CubinSections {
 public:
  explicit CubinSections(std::string_view cubin) : copy_(cubin), elf_(open_elf(copy_), elf_end) {
    GElf_Ehdr header{};
    std::size_t names = 0;
    if (!elf_ || gelf_getehdr(elf_.get(), &header) == nullptr || elf_getshdrstrndx(elf_.get(), &names) != 0)
      refuse_cubin();
    within(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
    within(header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr facts{};
      if (gelf_getshdr(section, &facts) == nullptr) refuse_cubin();
      const std::string_view name = text_at(names, facts.sh_name);
      if (facts.sh_type == SHT_SYMTAB && symbols_ == nullptr) {
        symbols_ = elf_getdata(section, nullptr);
        symbol_names_ = facts.sh_link;
      }
      if (name.starts_with(".text.") || name.starts_with(".nv.info") || name.starts_with(".nv.constant") ||
          name == ".nv.callgraph") {
        contents[name] = facts.sh_type == SHT_NOBITS ? "" : within(facts.sh_offset, facts.sh_size);
      }
    }
    if (symbols_ == nullptr) refuse_cubin();
  }

  // Calls visit(index, symbol, name) for each symbol that the cubin defines.
  void for_each_symbol(const auto& visit) const {
    GElf_Sym symbol{};
    for (int index = 0; gelf_getsym(symbols_, index, &symbol) != nullptr; ++index) {
      if (symbol.st_shndx != SHN_UNDEF) visit(index, symbol, std::string(text_at(symbol_names_, symbol.st_name)));
    }
  }

  std::string symbol_name(int index) const {
    GElf_Sym symbol{};
    if (gelf_getsym(symbols_, index, &symbol) == nullptr) refuse_cubin();
    return std::string(text_at(symbol_names_, symbol.st_name));
  }

  // Removes a section from `contents` and returns its bytes, which are empty if there is no such section.
  std::string_view extract(const std::string& name) {
    const auto section = contents.extract(name);
    return section ? section.mapped() : "";
  }

  std::map<std::string_view, std::string_view> contents;

 private:
  static Elf* open_elf(std::string& bytes) {
    static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
    return ready ? elf_memory(bytes.data(), bytes.size()) : nullptr;
  }

  std::string_view within(std::uint64_t offset, std::uint64_t size) const {
    if (offset > copy_.size() || size > copy_.size() - offset) refuse_cubin();
    return std::string_view(copy_).substr(offset, size);
  }

  std::string_view text_at(std::size_t table, std::size_t offset) const {
    const char* text = elf_strptr(elf_.get(), table, offset);
    if (text == nullptr) refuse_cubin();
    return text;
  }

  std::string copy_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  Elf_Data* symbols_ = nullptr;
  std::size_t symbol_names_ = 0;
};

void read_kernel_records(std::string_view info, KernelInfo& kernel) {
  for_each_record(info, [&](std::uint8_t attribute, const std::array<std::uint32_t, 3>& words) {
    if (attribute == max_threads || attribute == required_threads) kernel.max_threads = words[0] * words[1] * words[2];
    if (attribute != parameter && attribute != large_parameter) return;
    const std::size_t ordinal = words[1] & 0xFFFF;
    if (ordinal >= info.size()) refuse_cubin();
    kernel.parameters.resize(std::max(kernel.parameters.size(), ordinal + 1));
    kernel.parameters[ordinal].size = attribute == parameter ? words[2] >> 18 : words[2] & 0xFFFF;
  });
}

// Reads and removes the section .nv.callgraph. It holds pairs of numbers, in groups that each start with the pair (0,
// kind of group).
std::multimap<std::string, std::string> take_calls(CubinSections& sections) {
  enum Group : std::int32_t { direct_calls = -1, pointed_at = -2, calls_through_pointers = -3 };
  std::multimap<std::string, std::string> calls;
  std::array<std::int32_t, 2> pair{};
  std::int32_t group = 0;
  for (auto graph = sections.extract(".nv.callgraph"); graph.size() >= sizeof pair; graph.remove_prefix(sizeof pair)) {
    std::memcpy(pair.data(), graph.data(), sizeof pair);
    if (pair[0] == 0) {
      group = pair[1];
    } else if (group == direct_calls) {
      calls.emplace(sections.symbol_name(pair[0]), sections.symbol_name(pair[1]));
    } else if (group == pointed_at) {
      calls.emplace("*", sections.symbol_name(pair[0]));
    } else if (group == calls_through_pointers) {
      calls.emplace(sections.symbol_name(pair[0]), "*");
    }
  }
  return calls;
}

}  // namespace

CodeObject read_cubin(std::string_view cubin) {
  CubinSections sections(cubin);
  std::map<std::uint32_t, std::int64_t> registers;
  for_each_record(sections.extract(".nv.info"), [&](std::uint8_t attribute, const std::array<std::uint32_t, 3>& words) {
    if (attribute == register_count) registers[words[0]] = words[1];
  });

  CodeObject object{.calls = take_calls(sections)};
  std::vector<Hasher> code;
  sections.for_each_symbol([&](int index, const GElf_Sym& symbol, const std::string& name) {
    const auto type = GELF_ST_TYPE(symbol.st_info);
    if (type == STT_OBJECT || type == cuda_object) object.variables.push_back(name);
    // Without -rdc a kernel has its own copy of each function, called $kernel$function.
    if (type == STT_FUNC && name.starts_with('$')) object.calls.emplace(name.substr(1, name.find('$', 1) - 1), name);
    if (type != STT_FUNC || (symbol.st_other & kernel_flag) == 0) return;
    KernelInfo& kernel = object.kernels.emplace_back(KernelInfo{.symbol = name});
    if (registers.contains(index)) kernel.registers = registers[index];
    read_kernel_records(sections.extract(".nv.info." + name), kernel);
    // Constant bank 0 is the space for the parameters and is left out of the hash. Bank 2 holds the kernel's literals.
    sections.extract(".nv.constant0." + name);
    code.emplace_back().add(sections.extract(".text." + name)).add(sections.extract(".nv.constant2." + name));
  });

  // All kernels share the remaining sections: device functions and constant banks. The sections' names contain paths,
  // so the digests are sorted to keep the hash independent of the names.
  std::vector<Digest> shared;
  for (const auto& [name, bytes] : sections.contents) {
    if (!name.starts_with(".nv.info")) shared.push_back(digest_of(bytes));
  }
  std::ranges::sort(shared);
  const Digest all_shared = digest_of(std::as_bytes(std::span(shared)));
  for (std::size_t n = 0; n < code.size(); ++n)
    object.kernels[n].code_hash = code[n].add(all_shared).digest().short_hex();
  return object;
}

}  // namespace warpcheck
