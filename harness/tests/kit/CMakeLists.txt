add_library(kit STATIC acceptance.cpp sandbox.cpp wrong_kernels.cpp)
target_link_libraries(kit PUBLIC warpcheck_model third_party::nlohmann test_options)
add_dependencies(kit fake_driver warpcheck)
