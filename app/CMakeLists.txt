find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

fovea_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
if(FOVEA_GUI)
  list(FILTER sources EXCLUDE REGEX "/window_absent.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/(window|render).cpp$")
endif()

list(FILTER sources EXCLUDE REGEX "/main.cpp$")
# A library, so that tests can run commands on ops of their own.
add_library(fovea_cli STATIC ${sources})
fovea_batch_by_folder(fovea_cli)
target_link_libraries(fovea_cli PUBLIC fovea_core fovea_gpu $<TARGET_NAME_IF_EXISTS:fovea_ui> PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(fovea_cli PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and the argument and JSON libraries are slow to optimise.
target_compile_options(fovea_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(fovea main.cpp)
target_link_libraries(fovea PRIVATE fovea_cli)
