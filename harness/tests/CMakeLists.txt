find_package(GTest REQUIRED)
find_library(rapidcheck_ARCHIVE librapidcheck.a REQUIRED)
include(GoogleTest)

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE .)
# In a unity build GCC takes each file for a header, where a fixture in an anonymous namespace would be a mistake.
target_compile_options(test_options INTERFACE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# A test that reads past what a run gave it must stop there, and not pass or fail by what lies in memory.
target_compile_options(test_options INTERFACE -UNDEBUG -D_GLIBCXX_ASSERTIONS)
target_compile_definitions(test_options INTERFACE WARPCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_options INTERFACE GTest::gmock GTest::gtest_main ${rapidcheck_ARCHIVE})

add_subdirectory(fake_driver)
add_subdirectory(kit)

# Each folder is one program. It can call the source folder of its name, and run the real binary through the kit.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt kit fake_driver fixtures)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE kit $<TARGET_NAME_IF_EXISTS:warpcheck_${folder}>)
  # Discovery cannot pass on a list, so the folders that need no nvcc say so within their one label.
  string(REGEX REPLACE "^(data|history|model|spec|support)$" "\\1-quick" label ${folder})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label} TIMEOUT 600)
endforeach()
target_link_libraries(cpu_tests PRIVATE warpcheck_spec warpcheck_data)
target_link_libraries(history_tests PRIVATE warpcheck_history_analysis)
target_link_libraries(package_tests PRIVATE warpcheck_toolchain)
target_link_libraries(run_tests PRIVATE third_party::pugixml)
target_link_libraries(project_tests PRIVATE third_party::yaml-cpp)
target_compile_definitions(package_tests PRIVATE $<$<CONFIG:Release>:WARPCHECK_RELEASE>
                           $<$<BOOL:${WARPCHECK_SYSROOT}>:WARPCHECK_SYSROOT="${WARPCHECK_SYSROOT}">)
