#pragma once

#include <cuda_runtime_api.h>

namespace fovea::gpu {

/// Throws unless the call succeeded; `doing` completes "CUDA failed while …".
void check_cuda(cudaError_t status, const char* doing);

}  // namespace fovea::gpu
