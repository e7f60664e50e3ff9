file(GLOB FOVEA_KERNEL_SOURCES CONFIGURE_DEPENDS kernels/*.cu ops/*.cu)
file(GLOB host_sources CONFIGURE_DEPENDS kernels/*.cpp device_backend.cpp launch_op.cpp)
file(GLOB kernel_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ops ops/*.cu)
list(TRANSFORM kernel_files REPLACE ".cu$" "")
fovea_define_list(launch_op.cpp FOVEA_KERNEL_FILES ${kernel_files})
# The tests build the same sources for their simulated grid.
set(FOVEA_KERNEL_FILES ${kernel_files} PARENT_SCOPE)
set(FOVEA_KERNEL_SOURCES ${FOVEA_KERNEL_SOURCES} PARENT_SCOPE)
set(FOVEA_KERNEL_HOST_SOURCES ${host_sources} PARENT_SCOPE)

if(FOVEA_NO_CUDA_REASON)
  add_library(fovea_gpu STATIC cuda_absent.cpp)
  target_compile_definitions(fovea_gpu PRIVATE FOVEA_NO_CUDA_REASON="${FOVEA_NO_CUDA_REASON}")
  target_link_libraries(fovea_gpu PUBLIC fovea_core)
  return()
endif()

find_package(CUDAToolkit REQUIRED)

# nvcc spends most of a small file's time on its headers, and this CMake has no unity build for CUDA.
set(batches)
foreach(letters a-g h-z)
  set(lines ${FOVEA_KERNEL_SOURCES})
  list(FILTER lines INCLUDE REGEX "/[${letters}][^/]*$")
  list(TRANSFORM lines REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" lines ${lines})
  file(CONFIGURE OUTPUT kernels_${letters}.cu CONTENT "${lines}")
  list(APPEND batches ${CMAKE_CURRENT_BINARY_DIR}/kernels_${letters}.cu)
endforeach()
add_library(fovea_gpu STATIC ${batches} ${host_sources} runtime/cuda_device.cpp runtime/cuda_transfers.cpp)
target_link_libraries(fovea_gpu PUBLIC fovea_core PRIVATE CUDA::cudart_static)
set_target_properties(fovea_gpu PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY None UNITY_BUILD OFF)
# As on the host, nothing may fuse a multiplication and an addition unless the code asks for it.
target_compile_options(fovea_gpu PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=cross-execution-space-call>")
