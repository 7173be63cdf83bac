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

// The files that a build produced, or the reason why it failed.
struct Product {
  Cause failure = Cause::none;
  std::string log;
  std::map<std::string, Blob> files;
  Digest identity;  // covers the recipe and every input file

  bool compiler_crashed = false;
  bool compiler_hung = false;

  bool built() const { return failure == Cause::none; }
};

Blob keep_blob(const Cache& cache, std::string_view contents);
// Returns true if the cache holds the blob undamaged. Also marks the blob as recently used.
bool has_blob(const Cache& cache, const Digest& digest);
// Throws a HostError if the blob's contents no longer match its digest.
std::string read_blob(const Blob& blob);

}  // namespace warpcheck
