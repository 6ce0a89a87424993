# What `cmake --install` and `cpack -G DEB` hold.
include(GNUInstallDirs)

install(TARGETS cartune)
configure_file(packaging/cartune.1 cartune.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cartune.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/cartune.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cartune)
install(FILES packaging/cartune.mk DESTINATION ${CMAKE_INSTALL_DATADIR}/cartune)
install(FILES packaging/CartuneConfig.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/Cartune)
install(FILES README.md LICENSE TYPE DOC)
install(FILES drivers/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}/drivers)
install(DIRECTORY docs examples TYPE DOC PATTERN out EXCLUDE)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiles music and effects for the NES, Master System, Mega Drive and Atari 2600")
set(CPACK_PACKAGE_DESCRIPTION "It turns what a composer made into compact data and a driver for a real console, verifies
that on an emulated one, and reports the bytes and cycles.")
set(CPACK_PACKAGE_CONTACT "The cartune project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The assemblers that a build runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cc65, sdcc, dasm, binutils-m68k-linux-gnu")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS xdg-utils)
include(CPack)
