# Writes OUTPUT, a C++ file that holds FILES under their paths below ROOT. A library goes under its name alone.
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${file})
  string(REGEX REPLACE "^harness/" "" name ${name})
  string(REGEX REPLACE ".*/([^/]*\\.so)$" "\\1" name ${name})
  file(READ ${file} hex HEX)
  file(SIZE ${file} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"support/embedded.hpp\"
std::span<const warpcheck::EmbeddedFile> warpcheck::embedded_files() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
