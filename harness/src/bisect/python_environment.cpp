#include "bisect/python_environment.hpp"

#include "support/text.hpp"

namespace warpcheck {

bool is_python_environment(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "pyvenv.cfg", unreadable) && fs::exists(folder / "bin/python", unreadable);
}

void overlay_python_environment(const fs::path& original, const fs::path& overlay) {
  constexpr std::uintmax_t longest_script = 1 << 16;
  make_folders(overlay / "bin");
  fs::copy_file(original / "pyvenv.cfg", overlay / "pyvenv.cfg");
  for (const fs::directory_entry& entry : fs::directory_iterator(original / "bin")) {
    const fs::path copy = overlay / "bin" / entry.path().filename();
    fs::copy(entry, copy, fs::copy_options::copy_symlinks);
    // A script names the Python that is to run it.
    if (entry.is_symlink() || !entry.is_regular_file() || entry.file_size() > longest_script) continue;
    if (const std::string text = read_file(entry); !contains(text, std::string(1, '\0'))) {
      write_file(copy, replace_all(text, original.native(), overlay.native()));
      fs::permissions(copy, entry.status().permissions());
    }
  }
  for (const fs::path& version : fs::directory_iterator(original / "lib")) {
    if (!fs::exists(version / "site-packages")) continue;
    const fs::path own = overlay / "lib" / version.filename();
    write_file(own / "site-packages/original.pth",
               "import site, sys; site.addsitedir(sys.prefix + '/lib/python%d.%d/original' % sys.version_info[:2])\n");
    fs::create_symlink(version / "site-packages", own / "original");
  }
}

}  // namespace warpcheck
