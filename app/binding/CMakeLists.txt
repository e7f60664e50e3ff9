# The tests use the system's Python, and a wheel names its own.
find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
find_package(Python 3.8 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

fovea_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
pybind11_add_module(fovea_binding NO_EXTRAS ${sources})
fovea_batch_by_folder(fovea_binding)
target_link_libraries(fovea_binding PRIVATE fovea_common)
# Nothing is exported, so that nothing clashes with a framework's own Eigen, fmt or CUDA runtime.
target_link_options(fovea_binding PRIVATE -Wl,--exclude-libs,ALL)

# The package as a wheel lays it out, linked so that an edit shows without a build.
set(package ${PROJECT_BINARY_DIR}/python/fovea)
set_target_properties(fovea_binding PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS ../python/fovea/*.py ../python/fovea/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
add_custom_command(TARGET fovea_binding POST_BUILD WORKING_DIRECTORY ${package}/..
                   COMMAND ${Python_EXECUTABLE} -B -m fovea._signatures ${package}/ops.pyi)
