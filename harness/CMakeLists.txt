add_library(project_options INTERFACE)
target_include_directories(project_options INTERFACE src .)
target_compile_options(project_options INTERFACE
  -Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers -Werror
  -ffp-contract=off ${WARPCHECK_EXTRA_OPTIONS}
  # Clang reports this inside libstdc++ 12's stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  # GCC 12 reports these falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
target_link_libraries(project_options INTERFACE third_party)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS runtime/* ${PROJECT_SOURCE_DIR}/results-schema/*)
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_library(warpcheck_embedded STATIC embedded_files.cpp)
target_link_libraries(warpcheck_embedded PUBLIC project_options)

# One library a folder. Each may use those before it.
set(previous warpcheck_embedded)
foreach(folder support model data spec toolchain device reference history plan run report cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main.cpp$")
  if(sources)
    add_library(warpcheck_${folder} STATIC ${sources})
    target_link_libraries(warpcheck_${folder} PUBLIC ${previous})
    set(previous warpcheck_${folder})
  endif()
endforeach()
# At -O2 GCC vectorises only loops of a known length, and none that select between floats.
target_compile_options(warpcheck_data PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic -fno-trapping-math>)
# These wait on other processes most of the time, and compile much faster so.
foreach(folder toolchain reference plan run report cli)
  target_compile_options(warpcheck_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
set_source_files_properties(src/support/build_info.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPCHECK_VERSION="${PROJECT_VERSION}")

add_executable(warpcheck src/cli/main.cpp)
target_link_libraries(warpcheck PRIVATE warpcheck_cli)
