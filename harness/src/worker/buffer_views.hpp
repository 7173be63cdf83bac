#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace warpcheck {

// Owns the textures and tensor maps that one launch is given.
class BufferViews {
 public:
  explicit BufferViews(Device& device) : device_(device) {}
  BufferViews(const BufferViews&) = delete;
  BufferViews& operator=(const BufferViews&) = delete;
  ~BufferViews();

  // See ViewMaker.
  std::string make(const Argument& view, const Datum& buffer, DeviceAddress address, bool as_pointer);

  // Lets the textures show what their buffers hold now: all of them, or only those of buffers that kernels may change.
  enum class Which { all, changing };
  void refresh(Which which);

 private:
  struct OwnTexture {
    std::unique_ptr<TextureObject> object;
    bool may_change = false;
  };

  Device& device_;
  std::vector<OwnTexture> textures_;
  std::vector<DeviceAddress> maps_;
};

}  // namespace warpcheck
