#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// A 128-bit XXH3 hash.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  std::string hex() const;
  // Returns the first 16 hex digits, which is the form that results show.
  std::string short_hex() const { return hex().substr(0, 16); }
  auto operator<=>(const Digest&) const = default;
};

Digest digest_of(std::span<const std::byte> bytes);
Digest digest_of(std::string_view text);
// These two functions hash large inputs on all cores. For the same bytes they give the same digest, which differs from
// that of digest_of().
Digest digest_of_contents(std::string_view contents);
Digest digest_of_file(const std::filesystem::path& path);

// Hashes a sequence of fields. Each field's length is hashed too, so ("ab", "c") differs from ("a", "bc").
class Hasher {
 public:
  Hasher& add(std::string_view text);
  Hasher& add(std::uint64_t number);
  Hasher& add(const Digest& digest) { return add(digest.high).add(digest.low); }
  Hasher& add(const std::vector<std::string>& texts);
  Digest digest() const { return digest_of(fields_); }

 private:
  std::string fields_;
};

}  // namespace warpcheck
