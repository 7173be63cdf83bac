# ctest reads this before a project's own test files, so that each test starts through warpcheck's launcher.
function(add_test name program)
  # Naming each argument keeps the empty ones, and those with a semicolon.
  set(words "")
  math(EXPR last "${ARGC} - 1")
  foreach(n RANGE 1 ${last})
    string(APPEND words " \"\${ARGV${n}}\"")
  endforeach()
  # This word stands for a test that the chosen configuration lacks.
  if(NOT program MATCHES "^NOT_AVAILABLE$")
    string(PREPEND words [[ "${warpcheck_program}" launch "${warpcheck_orders}" "${name}"]])
  endif()
  cmake_language(EVAL CODE "_add_test(\"\${name}\" ${words})")
endfunction()
