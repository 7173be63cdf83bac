cmake_minimum_required(VERSION 3.25)
project(warpcheck VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Finds out which CUDA toolkit, driver or GPU broke a kernel")

option(BUILD_TESTING "Build the tests and benchmarks" ON)
set(WARPCHECK_FMT fmt::fmt-header-only CACHE STRING "The fmt target; fmt::fmt compiles faster but is a shared library")
set(WARPCHECK_EXTRA_OPTIONS "" CACHE STRING "Compiler options for warpcheck's own code")
# Most of the compile time is library headers, so each folder is one translation unit.
option(CMAKE_UNITY_BUILD "Compile each folder as one translation unit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/dependencies.cmake)
add_subdirectory(harness)
include(cmake/packaging.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(harness/tests)
  add_subdirectory(harness/bench)
endif()
