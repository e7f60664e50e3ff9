find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_program(FOVEA_PYTHON python3 HINTS /usr/bin DOC "A Python with NumPy" REQUIRED)

fovea_sources(support_sources support)
add_library(fovea_test_support OBJECT ${support_sources})
target_link_libraries(fovea_test_support PUBLIC fovea_core ZLIB::ZLIB Qt6::Test rapidcheck nlohmann_json::nlohmann_json)
target_compile_definitions(fovea_test_support PUBLIC FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FOVEA_PYTHON="${FOVEA_PYTHON}")
target_compile_options(fovea_test_support PUBLIC $<$<CONFIG:Release>:-O0>)

# One program for some folders; CTest runs each *_test.cpp in it as a test of its own.
function(fovea_tests target)
  cmake_parse_arguments(arg "" "" "FOLDERS;SOURCES;LIBRARIES;HEADERS" ${ARGN})
  fovea_sources(sources ${arg_FOLDERS})
  add_executable(${target} ${sources} ${arg_SOURCES})
  fovea_run_moc(${target})
  target_link_libraries(${target} PRIVATE fovea_test_support ${arg_LIBRARIES})
  target_precompile_headers(${target} PRIVATE ${FOVEA_COMMON_HEADERS} <QTest> ${arg_HEADERS})
  list(FILTER sources INCLUDE REGEX "_test.cpp$")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    string(REPLACE "_test.cpp" "" name ${name})
    add_test(NAME ${name} COMMAND ${target} ${name})
  endforeach()
endfunction()

fovea_tests(core_tests FOLDERS core app SOURCES headless_main.cpp HEADERS <rapidcheck.h>)
add_dependencies(core_tests fovea)
if(FOVEA_GUI)
  fovea_tests(ui_tests FOLDERS ui LIBRARIES fovea_ui fovea_gpu HEADERS <QtWidgets>)
  add_dependencies(ui_tests fovea)
  add_executable(window_bench bench/window_bench.cpp ui/driver.cpp)
  target_link_libraries(window_bench PRIVATE fovea_test_support fovea_ui)
endif()

# Other tests build this program as a project of its own. Here it is only for clang-tidy.
add_library(consumer OBJECT EXCLUDE_FROM_ALL consumer/glimpse.cpp)
target_link_libraries(consumer PRIVATE fovea_core)

fovea_tests(device_tests FOLDERS gpu/device SOURCES headless_main.cpp gpu/kernel_checks.h LIBRARIES fovea_gpu)
set_tests_properties(gpu/device/kernels PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP.*needs a GPU")

# The kernels' own sources, compiled as C++ for the simulated grid and always under AddressSanitizer.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
fovea_sources(simulator_sources gpu/simulator)
add_library(simulated_kernels STATIC ${FOVEA_KERNEL_SOURCES} ${FOVEA_KERNEL_HOST_SOURCES} ${simulator_sources})
set_source_files_properties(${FOVEA_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX)
fovea_define_list(${PROJECT_SOURCE_DIR}/gpu/launch_op.cpp FOVEA_KERNEL_FILES ${FOVEA_KERNEL_FILES})
target_compile_definitions(simulated_kernels PUBLIC FOVEA_GRID_HEADER="tests/gpu/simulator/grid.h")
target_compile_options(simulated_kernels PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(simulated_kernels PUBLIC fovea_core Eigen3::Eigen)
target_precompile_headers(simulated_kernels PRIVATE ${FOVEA_COMMON_HEADERS} <Eigen/Core>)
if(NOT FOVEA_SANITIZE)
  fovea_sanitize(simulated_kernels address)
endif()
fovea_tests(simulated_tests FOLDERS gpu/simulated SOURCES headless_main.cpp gpu/kernel_checks.h LIBRARIES simulated_kernels)

# Files as their own libraries write them, through the program and judged by NumPy alone. Some need Qt's codecs.
if(FOVEA_GUI AND NOT FOVEA_SANITIZE)
  foreach(corpus corpus more mixed)
    add_test(NAME files/${corpus} COMMAND ${FOVEA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/files/check.py $<TARGET_FILE:fovea> ${CMAKE_CURRENT_SOURCE_DIR}/files/${corpus})
  endforeach()
endif()

# The same suites through the program, judged by NumPy alone.
file(GLOB suites CONFIGURE_DEPENDS conformance/*.json)
add_test(NAME conformance/program COMMAND ${FOVEA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/conformance/check.py $<TARGET_FILE:fovea> ${suites})
