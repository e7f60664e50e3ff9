# CUDA is on when a new enough nvcc is found. FOVEA_NO_CUDA_REASON is what the program says otherwise.
set(least_nvcc 12.2)
option(FOVEA_CUDA "Build the CUDA backend, if nvcc ${least_nvcc} or later is found" ON)
if(NOT FOVEA_CUDA)
  set(FOVEA_NO_CUDA_REASON "it was configured with FOVEA_CUDA=OFF")
  return()
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  set(FOVEA_NO_CUDA_REASON "they need nvcc ${least_nvcc} or later, and none was found")
  return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9.]+)" ignored "${nvcc_banner}")
set(nvcc_version "${CMAKE_MATCH_1}")
if(nvcc_version VERSION_LESS least_nvcc)
  set(FOVEA_NO_CUDA_REASON "nvcc ${nvcc_version} cannot compile their C++20, so they need ${least_nvcc} or later")
  message(WARNING "Building without the CUDA kernels: ${FOVEA_NO_CUDA_REASON}.")
  return()
endif()

# Machine code serves every later card of its major version, under any driver of the toolkit's major version.
# The PTX serves the other cards, under a driver that is as new as the toolkit.
set(architectures 75 80-real 90-real)
if(nvcc_version VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100-real 120-real)
endif()
set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "The GPUs to compile for")
enable_language(CUDA)
# CMake 3.25.1 does not know that nvcc takes this standard.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
