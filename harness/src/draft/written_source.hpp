#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cpu/translation/cpu_declarations.hpp"
#include "model/case.hpp"
#include "model/kernel.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// What a kernel's source tells that its compiled code does not.
struct WrittenKernel {
  std::vector<std::string> declarations;  // one for each parameter; empty where it is not known
  std::string code;  // its body, and the device code that the body names; a space follows each token
};

struct WrittenField {
  std::string type;
  std::string name;
  std::int64_t length = 0;  // 0 unless it is an array
};

// The preprocessed source of a case's one file.
class WrittenSource {
 public:
  WrittenSource(const Case& probe, Compilers& compilers);

  WrittenKernel kernel(const KernelInfo& compiled) const;
  // Returns the data members of a struct, with any aliases of their types resolved. Returns none if it cannot read one.
  std::vector<WrittenField> fields_of(const std::string& type) const;
  std::string without_alias(const std::string& type) const;
  // Returns the name of a host function that looks like the kernel's version for the CPU, or an empty string.
  std::string cpu_version_of(const std::string& kernel) const;

 private:
  bool declares(const Declaration& declaration, std::string_view name) const;
  const Declaration* find(std::string_view name, bool (*is_wanted)(const Declaration&)) const;
  void add_code(const Declaration& declaration, std::set<const Declaration*>& seen, std::string& code) const;

  std::optional<SourceTokens> tokens_;
  std::vector<Declaration> declarations_;
};

}  // namespace warpcheck
