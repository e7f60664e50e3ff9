# The program looks for its files in ../share/fovea, so these two folders are not for GNUInstallDirs to move.
install(TARGETS fovea DESTINATION bin COMPONENT program)
set(data share/fovea)
install(DIRECTORY resources/samples resources/examples DESTINATION ${data} COMPONENT program)
install(FILES ${suite_files} DESTINATION ${data}/suites COMPONENT program)
install(FILES README.md CHANGELOG.md DESTINATION ${data}/manual COMPONENT program)
install(DIRECTORY docs DESTINATION ${data}/manual COMPONENT program)
install(FILES resources/samples/CREDITS.md DESTINATION ${data}/manual/resources/samples COMPONENT program)
