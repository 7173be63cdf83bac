#pragma once

#include <map>
#include <string>

#include "model/result.hpp"
#include "support/cache.hpp"

namespace warpcheck {

// An executable file in the cache, named after the digest of its contents.
struct Blob {
  Digest digest;
  fs::path path;
};

// What a compiler made, or why it made nothing.
struct Product {
  Cause failure = Cause::none;
  std::string log;
  std::map<std::string, Blob> files;
  Digest identity;  // of all that went in

  bool compiler_crashed = false;

  bool built() const { return failure == Cause::none; }
};

Blob keep_blob(const Cache& cache, std::string_view contents);
// Whether the cache has it, undamaged.
bool has_blob(const Cache& cache, const Digest& digest);
// Throws a HostError if it has been damaged.
std::string read_blob(const Blob& blob);

}  // namespace warpcheck
