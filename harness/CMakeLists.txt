add_library(project_options INTERFACE)
target_include_directories(project_options INTERFACE src .)
target_compile_options(project_options INTERFACE
  -Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers -Werror
  -ffp-contract=off ${WARPCHECK_EXTRA_OPTIONS}
  # Clang reports this inside libstdc++ 12's stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  # GCC 12 reports these falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)

# The driver loads this library into users' programs, whatever C++ library or sanitizer they have.
add_library(watcher MODULE watcher/watcher.cpp)
target_link_libraries(watcher PRIVATE project_options dl pthread)
target_compile_options(watcher PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(watcher PRIVATE -s -fno-sanitize=all LINKER:--as-needed LINKER:-z,nodelete)
set_target_properties(watcher PROPERTIES PREFIX "")

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS runtime/* ${PROJECT_SOURCE_DIR}/results-schema/*)
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded};$<TARGET_FILE:watcher>" -DROOT=${PROJECT_SOURCE_DIR}
          -DOUTPUT=embedded_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} watcher ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_library(warpcheck_embedded STATIC embedded_files.cpp)
target_link_libraries(warpcheck_embedded PUBLIC project_options)

# Makes a library of a folder of src/. A test holds each list to what the folder's files include.
function(add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;THIRD_PARTY")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main.cpp$")
  string(REPLACE / _ name ${folder})
  list(TRANSFORM arg_USES REPLACE / _)
  list(TRANSFORM arg_USES PREPEND warpcheck_)
  list(TRANSFORM arg_THIRD_PARTY PREPEND third_party::)
  add_library(warpcheck_${name} STATIC ${sources})
  target_link_libraries(warpcheck_${name} PUBLIC project_options ${arg_USES} ${arg_THIRD_PARTY})
endfunction()

add_folder(support THIRD_PARTY cereal fmt rapidjson re2 xxhash zstd)
add_folder(model USES support THIRD_PARTY fmt re2)
add_folder(data USES support model THIRD_PARTY fmt re2)
add_folder(spec USES support model data THIRD_PARTY fmt nlohmann re2 yaml-cpp)
add_folder(toolchain USES support model THIRD_PARTY fmt gelf nlohmann re2)
add_folder(device USES support model THIRD_PARTY fmt)
add_folder(cpu USES support model data toolchain device THIRD_PARTY boost fmt re2)
add_folder(draft USES support model spec toolchain cpu THIRD_PARTY fmt re2)
add_folder(worker USES support model data toolchain device cpu THIRD_PARTY fmt)
add_folder(reference USES support model data toolchain cpu worker THIRD_PARTY fmt re2)
add_folder(history/record USES support model THIRD_PARTY fmt nlohmann rapidjson)
add_folder(history/store USES support model history/record THIRD_PARTY boost fmt sqlite3)
add_folder(history/analysis USES support model history/store THIRD_PARTY fmt)
add_folder(plan USES support model spec toolchain cpu worker reference THIRD_PARTY fmt re2)
add_folder(bundle USES support model spec toolchain plan THIRD_PARTY fmt nlohmann re2)
add_folder(gpus USES support model worker plan THIRD_PARTY fmt)
add_folder(suites USES support model toolchain device worker THIRD_PARTY cereal fmt nlohmann pugixml re2)
add_folder(run USES support model toolchain worker reference plan gpus suites THIRD_PARTY fmt re2)
add_folder(triage USES support model toolchain cpu worker history/store history/analysis plan gpus suites run
  THIRD_PARTY fmt nlohmann re2)
add_folder(repro USES support model data spec toolchain worker plan suites triage THIRD_PARTY fmt re2)
add_folder(hunt USES support model data spec toolchain plan gpus run THIRD_PARTY fmt re2)
add_folder(bisect USES support model spec history/record history/store history/analysis gpus triage THIRD_PARTY fmt re2)
add_folder(report USES support model history/record history/store history/analysis triage bisect THIRD_PARTY fmt kainjow
  nlohmann pugixml re2)
add_folder(lifecycle USES support model data spec toolchain worker history/record history/store history/analysis plan bundle
  gpus suites run report THIRD_PARTY fmt re2)
add_folder(cli USES support model data spec toolchain cpu draft worker reference history/record history/store history/analysis gpus
  suites run triage repro hunt bisect report lifecycle THIRD_PARTY CLI fmt re2)

target_link_libraries(warpcheck_support PUBLIC warpcheck_embedded Threads::Threads ${CMAKE_DL_LIBS})
# At -O2 GCC vectorises only loops of a known length, and none that select between floats.
target_compile_options(warpcheck_data PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic -fno-trapping-math>)
# At -O2 GCC 13 reports these falsely inside fmt 9.
target_compile_options(warpcheck_data PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-stringop-overflow>)
# These wait on other processes most of the time, and compile much faster so.
foreach(folder toolchain draft reference plan bundle gpus suites run triage repro hunt bisect report lifecycle cli)
  target_compile_options(warpcheck_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
set_source_files_properties(src/support/build_info.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPCHECK_VERSION="${PROJECT_VERSION}")

add_executable(warpcheck src/cli/main.cpp)
target_link_libraries(warpcheck PRIVATE warpcheck_cli)

# Linked against an older glibc and a static libstdc++, the program starts on older hosts than the one that built it.
add_library(newer_glibc OBJECT portable/newer_glibc.cpp)
target_link_libraries(newer_glibc PRIVATE project_options)
set_target_properties(newer_glibc PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(WARPCHECK_SYSROOT)
  target_link_libraries(warpcheck PRIVATE newer_glibc pthread)
  # The build machine's libgcc_s needs its own glibc, but is not the one that an old host will load.
  foreach(target warpcheck watcher)
    target_link_options(${target} PRIVATE --sysroot=${WARPCHECK_SYSROOT} -B${WARPCHECK_SYSROOT}/usr/lib64
      -L${WARPCHECK_SYSROOT}/usr/lib64 -static-libstdc++ LINKER:--allow-shlib-undefined LINKER:--exclude-libs,ALL)
  endforeach()
endif()
