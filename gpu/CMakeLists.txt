add_library(fovea_gpu STATIC cuda_absent.cpp)
target_link_libraries(fovea_gpu PUBLIC fovea_core)
