#include "support/file_system.hpp"

#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace warpcheck {

bool is_on_network_file_system(const std::filesystem::path& file) {
  constexpr auto network_types = std::to_array<std::uint32_t>({
      0x00006969,  // NFS
      0x0000517B,  // SMB
      0xFE534D42,  // SMB 2
      0xFF534D42,  // CIFS
      0x0BD00BD0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x00C36400,  // Ceph
      0x18031977,  // WekaFS
      0xAAD7AAEA,  // PanFS
      0x5346414F,  // OpenAFS
      0x6B414653,  // the kernel's AFS
      0x01161970,  // GFS2
      0x7461636F,  // OCFS2
      0x65735546,  // FUSE
  });
  struct statfs about{};
  return statfs(file.c_str(), &about) == 0 &&
         std::ranges::count(network_types, static_cast<std::uint32_t>(about.f_type)) > 0;
}

}  // namespace warpcheck
