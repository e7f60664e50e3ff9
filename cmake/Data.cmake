# The files that ship with the program, laid out beside it as an installation would be.
set(data ${PROJECT_BINARY_DIR}/share/fovea)
file(COPY resources/samples DESTINATION ${data})
file(COPY resources/samples/CREDITS.md DESTINATION ${data}/manual/resources/samples)
file(GLOB suite_files CONFIGURE_DEPENDS tests/conformance/*.json tests/conformance/*.npz)
foreach(file IN LISTS suite_files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${data}/suites/${name} COPYONLY)
endforeach()

# Linked, so that an edit shows without a build.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources/examples ${data}/examples SYMBOLIC)
foreach(name README.md CHANGELOG.md docs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${data}/manual/${name} SYMBOLIC)
endforeach()
