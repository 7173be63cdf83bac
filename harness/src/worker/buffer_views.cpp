#include "worker/buffer_views.hpp"

namespace warpcheck {

BufferViews::~BufferViews() {
  try {
    for (const DeviceAddress map : maps_) device_.release(map);
  } catch (const DeviceFault&) {  // NOLINT(bugprone-empty-catch): the context is dead, and its memory goes with it
  }
}

std::string BufferViews::make(const Argument& view, const Datum& buffer, DeviceAddress address, bool as_pointer) {
  std::uint64_t handle = 0;
  if (view.kind == Argument::Kind::texture) {
    textures_.push_back(
        {device_.texture(view.texture, buffer.type, address), buffer.expect.kind != Expectation::Kind::unchanged});
    handle = textures_.back().object->handle();
  } else {
    std::string map = device_.tensor_map(view.tensor_map, buffer, address);
    if (!as_pointer) return map;
    handle = maps_.emplace_back(device_.allocate(map.size()));
    device_.write(handle, std::as_writable_bytes(std::span(map)));
  }
  return argument_bytes(handle);
}

void BufferViews::refresh(Which which) {
  for (const OwnTexture& texture : textures_) {
    if (which == Which::all || texture.may_change) texture.object->refresh();
  }
}

}  // namespace warpcheck
