find_package(GTest REQUIRED)
find_library(rapidcheck_ARCHIVE librapidcheck.a REQUIRED)
include(GoogleTest)

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE .)
# In a unity build GCC takes each file for a header, where a fixture in an anonymous namespace would be a mistake.
target_compile_options(test_options INTERFACE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_compile_definitions(test_options INTERFACE
  WARPCHECK_BINARY="$<TARGET_FILE:warpcheck>" WARPCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_options INTERFACE GTest::gmock GTest::gtest_main ${rapidcheck_ARCHIVE})

add_subdirectory(fake_driver)
add_subdirectory(kit)

# One program a folder. Those named after a folder of src/ link no more than that folder may use;
# the others run the real binary through the kit.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders kit fake_driver fixtures)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_tests ${sources})
  if(TARGET warpcheck_${folder})
    target_link_libraries(${folder}_tests PRIVATE test_options warpcheck_${folder})
  else()
    target_link_libraries(${folder}_tests PRIVATE kit warpcheck_model)
    add_dependencies(${folder}_tests warpcheck)
  endif()
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${folder} TIMEOUT 600)
endforeach()
