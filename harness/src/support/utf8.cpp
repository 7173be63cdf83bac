#include "support/utf8.hpp"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <cstdint>
#include <cstring>

namespace warpcheck {
namespace {

// Tests eight bytes at a time, because every byte of an import passes through this function.
bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080) == 0;
}

std::size_t valid_prefix_size(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  std::size_t valid = 0;
  unsigned character = 0;
  while (valid < text.size() && rapidjson::UTF8<>::Decode(stream, &character)) valid = stream.Tell();
  return valid;
}

}  // namespace

bool is_valid_utf8(std::string_view text) { return is_ascii(text) || valid_prefix_size(text) == text.size(); }

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for (auto size = valid_prefix_size(text); size < text.size(); size = valid_prefix_size(text)) {
    valid.append(text.substr(0, size)).append("\uFFFD");
    text.remove_prefix(size + 1);
  }
  return valid.append(text);
}

}  // namespace warpcheck
