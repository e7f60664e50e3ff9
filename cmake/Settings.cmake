set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Window positions depend on each float32 step being rounded, so nothing may fuse them.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-semantic-interposition>")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
# GCC 12 raises these falsely inside libstdc++ and its own AVX-512 headers.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-array-bounds;-Wno-stringop-overflow;-Wno-stringop-overread;-Wno-free-nonheap-object;-Wno-maybe-uninitialized;-Wno-uninitialized>")
if(FOVEA_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()

function(fovea_sanitize target sanitizers)
  target_compile_options(${target} PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${sanitizers};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  target_link_options(${target} PUBLIC -fsanitize=${sanitizers})
endfunction()

# Every .cpp file below the current folder; a new file needs no entry anywhere.
function(fovea_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Compiles each folder as one file, since most of a small file's time goes on the templates that all of them use.
# Names that are local to a file must therefore differ within a folder.
function(fovea_batch_by_folder target)
  if(CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# Defines `macro` in one source as FOVEA_EACH(a) FOVEA_EACH(b) and so on.
function(fovea_define_list source macro)
  list(TRANSFORM ARGN REPLACE ".+" "FOVEA_EACH(\\0)" OUTPUT_VARIABLE entries)
  list(JOIN entries " " entries)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-D${macro}=${entries}")
endfunction()

function(fovea_run_moc target)
  set_target_properties(${target} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
  # CMake 3.25 keeps this stamp when a glob finds a new file, and moc would then skip that file.
  file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
  add_dependencies(lint_inputs ${target}_autogen)
endfunction()

set(FOVEA_COMMON_HEADERS
    <algorithm> <any> <array> <cmath> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <string>
    <variant> <vector> <fmt/format.h>)
