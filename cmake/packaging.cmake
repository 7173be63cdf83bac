# `cmake --install`, and `cpack` for a .deb and a .tar.gz.
include(GNUInstallDirs)
set(warpcheck_data ${CMAKE_INSTALL_DATADIR}/warpcheck)

install(TARGETS warpcheck)
install(DIRECTORY cases long-cases configs results-schema DESTINATION ${warpcheck_data})
install(FILES cmake/warpcheck-config.cmake DESTINATION ${warpcheck_data}/cmake)
install(FILES cmake/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME warpcheck)
install(PROGRAMS ci/install-toolkits ci/judge ci/nightly DESTINATION ${warpcheck_data}/ci)
install(FILES ci/setup.sh DESTINATION ${warpcheck_data}/ci)

# Installs a relative link, so that the installed tree can be moved.
function(install_link folder name target)
  file(RELATIVE_PATH path /${folder} /${target})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${folder})
endfunction()

install_link(${CMAKE_INSTALL_BINDIR} warpcheck-install ${warpcheck_data}/ci/install-toolkits)
# The manual links to these two folders.
install_link(${CMAKE_INSTALL_DOCDIR} cases ${warpcheck_data}/cases)
install_link(${CMAKE_INSTALL_DOCDIR} results-schema ${warpcheck_data}/results-schema)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md THIRD-PARTY.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds out which CUDA toolkit, driver or GPU broke a kernel")
set(CPACK_PACKAGE_DESCRIPTION
    "Compiles test cases with each toolkit, runs them on every GPU of a pool,\nand keeps every verdict.")
set(CPACK_PACKAGE_CONTACT warpcheck)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++)
include(CPack)
