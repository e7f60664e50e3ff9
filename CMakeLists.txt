cmake_minimum_required(VERSION 3.25)
project(Fovea VERSION 0.1.0 DESCRIPTION "A workbench for seeing and testing tensor ops" LANGUAGES CXX)

option(FOVEA_GUI "Build the window, which needs Qt" ON)
option(FOVEA_TESTS "Build the tests, which need Qt Test" ${PROJECT_IS_TOP_LEVEL})
option(FOVEA_WERROR "Treat compiler warnings as errors" OFF)
set(FOVEA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Settings.cmake)
include(cmake/Cuda.cmake)

# Laid out beside the program as an installation would be.
file(COPY resources/samples DESTINATION share/fovea)
file(GLOB suite_files CONFIGURE_DEPENDS tests/conformance/*.json tests/conformance/*.npz)
foreach(file IN LISTS suite_files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} share/fovea/suites/${name} COPYONLY)
endforeach()

# What clang-tidy needs beside the sources: the files that moc writes.
add_custom_target(lint_inputs)

add_subdirectory(core)
add_subdirectory(gpu)
if(FOVEA_GUI)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
if(FOVEA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
