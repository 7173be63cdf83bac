find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS micro/*.cpp)
if(sources)
  add_executable(micro_benchmarks ${sources})
  target_link_libraries(micro_benchmarks PRIVATE warpcheck_cli benchmark::benchmark_main)
endif()

add_executable(bare_driver bare_driver.cpp)
target_link_libraries(bare_driver PRIVATE warpcheck_device)

add_executable(history_benchmark history/main.cpp)
target_link_libraries(history_benchmark PRIVATE warpcheck_history_store)
