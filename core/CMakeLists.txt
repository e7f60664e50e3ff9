find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

fovea_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(fovea_core STATIC ${sources})
fovea_batch_by_folder(fovea_core)
add_library(Fovea::core ALIAS fovea_core)
set_target_properties(fovea_core PROPERTIES EXPORT_NAME core)
target_compile_features(fovea_core PUBLIC cxx_std_20)
target_include_directories(fovea_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(fovea_core SYSTEM PUBLIC $<BUILD_INTERFACE:${RANDOM123_INCLUDE_DIR}>)
target_link_libraries(fovea_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::highway PkgConfig::libzip)
target_precompile_headers(fovea_core PRIVATE ${FOVEA_COMMON_HEADERS})
if(FOVEA_SANITIZE)
  fovea_sanitize(fovea_core ${FOVEA_SANITIZE})
  target_compile_definitions(fovea_core PRIVATE FOVEA_SANITIZED)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ops/families.h)
file(STRINGS ops/families.h families REGEX "^#include")
list(TRANSFORM families REPLACE ".*core/ops/([a-z0-9_]+)/.*" "\\1")
fovea_define_list(ops/registry.cpp FOVEA_FAMILIES ${families})

# Highway compiles each of these once for every instruction set, by having the file include itself. The
# kernels keep vectors in structs, which the scalable sets do not allow.
file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.cpp */*_simd.cpp ops/*/*_simd.cpp)
set_source_files_properties(${simd_sources} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# Without these GCC spills most of Philox's state.
set_source_files_properties(simd/draws.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-fschedule-insns;-fsched-pressure>")
# Rounding and comparing become vector code only if they need not raise floating-point flags.
set_source_files_properties(ops/grids/grid_simd.cpp ops/glue/glue_simd.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# Threaded jumps would turn each clamp into a chain of masks.
set_property(SOURCE ops/grids/grid_simd.cpp APPEND PROPERTY
  COMPILE_OPTIONS "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-fno-thread-jumps>")
