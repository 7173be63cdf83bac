# Third-party code is linked statically, so that the binary can be copied to any GPU node.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_library(third_party INTERFACE)
foreach(name yaml-cpp sqlite3 pugixml elf z zstd re2 boost_context)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(third_party INTERFACE ${${name}_ARCHIVE})
endforeach()
target_link_libraries(third_party INTERFACE ${WARPCHECK_FMT} Threads::Threads ${CMAKE_DL_LIBS})
