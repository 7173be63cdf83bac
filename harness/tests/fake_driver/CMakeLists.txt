# One library under both of the driver's names. Tests put its folder on LD_LIBRARY_PATH.
add_library(fake_driver MODULE image.cpp kernels.cpp libcuda.cpp libnvml.cpp machine.cpp)
target_include_directories(fake_driver PRIVATE ${PROJECT_SOURCE_DIR}/harness/src)
# Python loads it too, and has no sanitizer's runtime.
target_compile_options(fake_driver PRIVATE $<TARGET_PROPERTY:project_options,INTERFACE_COMPILE_OPTIONS> -O0
  -fno-sanitize=all)
target_link_options(fake_driver PRIVATE -fno-sanitize=all)
set_target_properties(fake_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_driver)
add_custom_command(TARGET fake_driver POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 $<TARGET_FILE_DIR:fake_driver>/libnvidia-ml.so.1)

# This hides a real driver. It depends on a missing library, whose name makes the loader's message that of no driver.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_library(absent_driver MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_link_options(absent_driver PRIVATE "LINKER:--filter=libcuda.so.1: cannot open" -fno-sanitize=all)
target_compile_options(absent_driver PRIVATE -fno-sanitize=all)
set_target_properties(absent_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_driver/absent)
add_dependencies(fake_driver absent_driver)
