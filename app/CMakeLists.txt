find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

fovea_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
if(FOVEA_GUI)
  list(FILTER sources EXCLUDE REGEX "/window_absent.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/(window|render).cpp$")
endif()

add_executable(fovea ${sources})
target_link_libraries(fovea PRIVATE fovea_core fovea_gpu $<TARGET_NAME_IF_EXISTS:fovea_ui> CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(fovea PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_precompile_headers(fovea PRIVATE ${FOVEA_COMMON_HEADERS} <nlohmann/json.hpp>)
# Nothing here is hot, and the argument and JSON libraries are slow to optimise.
target_compile_options(fovea PRIVATE $<$<CONFIG:Release>:-O1>)
