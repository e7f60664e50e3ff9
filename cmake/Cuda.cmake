# CUDA is on when a new enough nvcc is found.
if(NOT DEFINED FOVEA_CUDA OR FOVEA_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
set(nvcc_version 0)
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
  string(REGEX MATCH "release ([0-9.]+)" ignored "${nvcc_banner}")
  set(nvcc_version ${CMAKE_MATCH_1})
endif()
# C++20 needs CUDA 12.
set(usable OFF)
if(nvcc_version VERSION_GREATER_EQUAL 12)
  set(usable ON)
endif()
option(FOVEA_CUDA "Build the CUDA backend" ${usable})

if(FOVEA_CUDA)
  # Machine code serves every card of its major version; the PTX serves all the others from 7.5 on.
  set(architectures 75-virtual 80-real 90-real)
  if(nvcc_version VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "The GPUs to compile for")
  enable_language(CUDA)
  # CMake 3.25.1 does not know that nvcc takes this standard.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
