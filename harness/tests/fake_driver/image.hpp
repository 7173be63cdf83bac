#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "errors.hpp"

// Reads what nvcc makes. It shares no code with the harness, so that it can contradict it.
namespace warpcheck::fake {

struct Image {
  bool is_ptx = false;
  int arch = 0;
  char suffix = 0;  // 'a', 'f' or none.
  int ptx_version = 0;
  std::vector<std::string> kernels;
  std::map<std::string, std::vector<std::byte>> variables;

  // "sm_90a" or "compute_80".
  std::string target() const;
};

// Picks from a cubin, PTX text or an uncompressed fat binary what a GPU would load, or answers as
// the driver does when nothing fits.
Error load_image(const void* bytes, int cc, Image& loaded);

}  // namespace warpcheck::fake
