find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

fovea_sources(sources common)
add_library(fovea_common STATIC ${sources})
fovea_batch_by_folder(fovea_common)
target_link_libraries(fovea_common PUBLIC fovea_core fovea_gpu nlohmann_json::nlohmann_json)
# Nothing here is hot, and the argument and JSON libraries are slow to optimise.
target_compile_options(fovea_common PUBLIC $<$<CONFIG:Release>:-O1>)

fovea_sources(sources cli)
if(FOVEA_GUI)
  list(FILTER sources EXCLUDE REGEX "/window_absent.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/(window|render).cpp$")
endif()

# A library, so that tests can run commands on ops of their own.
add_library(fovea_cli STATIC ${sources})
fovea_batch_by_folder(fovea_cli)
target_link_libraries(fovea_cli PUBLIC fovea_core fovea_gpu $<TARGET_NAME_IF_EXISTS:fovea_ui> PRIVATE fovea_common CLI11::CLI11)
target_compile_definitions(fovea_cli PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")

add_executable(fovea main.cpp)
target_link_libraries(fovea PRIVATE fovea_cli)
