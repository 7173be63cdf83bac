# find_package(warpcheck) gives:
#
#   warpcheck_add_cases(FOLDER [EACH] [CONFIG FILE] [ARGS ARGUMENT...])
#
# It adds the test warpcheck/FOLDER, labelled `warpcheck`, which runs the cases below FOLDER. With
# EACH every case file is a test of its own, at the price of a CUDA context apiece. ARGS go to
# `warpcheck run`. The history is warpcheck.db in the build folder.
find_program(WARPCHECK_EXECUTABLE warpcheck HINTS ${CMAKE_CURRENT_LIST_DIR}/../../../bin REQUIRED)

function(warpcheck_add_cases folder)
  cmake_parse_arguments(PARSE_ARGV 1 option EACH CONFIG ARGS)
  if(option_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "warpcheck_add_cases: unknown arguments: ${option_UNPARSED_ARGUMENTS}")
  endif()
  if(option_CONFIG)
    get_filename_component(config "${option_CONFIG}" ABSOLUTE)
    list(APPEND option_ARGS --config "${config}")
  endif()

  get_filename_component(folder "${folder}" ABSOLUTE)
  set(paths "${folder}")
  if(option_EACH)
    file(GLOB_RECURSE paths CONFIGURE_DEPENDS "${folder}/*.yaml" "${folder}/*.yml")
    list(FILTER paths EXCLUDE REGEX "/warpcheck\\.yaml$")
    if(NOT paths)
      message(FATAL_ERROR "warpcheck_add_cases: there are no cases in ${folder}")
    endif()
  endif()

  get_filename_component(parent "${folder}" DIRECTORY)
  foreach(path IN LISTS paths)
    file(RELATIVE_PATH name "${parent}" "${path}")
    string(REGEX REPLACE "\\.ya?ml$" "" name "warpcheck/${name}")
    add_test(NAME "${name}"
             COMMAND "${WARPCHECK_EXECUTABLE}" run "${path}" --db "${CMAKE_BINARY_DIR}/warpcheck.db" ${option_ARGS}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties("${name}" PROPERTIES LABELS warpcheck)
  endforeach()
endfunction()
