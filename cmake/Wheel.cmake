# What a wheel holds beside the Python sources. The prefix is the package's folder.
install(TARGETS fovea_binding LIBRARY DESTINATION .)
install(FILES ${PROJECT_BINARY_DIR}/python/fovea/ops.pyi DESTINATION .)
include(cmake/InstallProgram.cmake)

find_path(FOVEA_FONT_DIR DejaVuSans.ttf PATHS /usr/share/fonts/truetype/dejavu /usr/share/fonts/TTF REQUIRED)
foreach(font Sans Sans-Bold SansMono SansMono-Bold)
  install(FILES ${FOVEA_FONT_DIR}/DejaVu${font}.ttf DESTINATION share/fovea/fonts)
endforeach()
install(FILES resources/system/fonts.conf DESTINATION share/fovea/fonts)

set(plugins platforms/libqxcb platforms/libqoffscreen imageformats/libqgif imageformats/libqjpeg imageformats/libqsvg
            imageformats/libqwebp iconengines/libqsvgicon platforminputcontexts/libcomposeplatforminputcontextplugin)
list(TRANSFORM plugins REPLACE ".+" "${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}/\\0.so")
find_program(FOVEA_PATCHELF patchelf REQUIRED)
configure_file(cmake/BundleLibraries.cmake.in BundleLibraries.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/BundleLibraries.cmake)
if(NOT FOVEA_NO_CUDA_REASON)
  find_package(CUDAToolkit REQUIRED)
  # Where NVIDIA's installer, its wheels and Debian each keep it.
  file(REAL_PATH ${CMAKE_CUDA_COMPILER} nvcc)
  cmake_path(GET nvcc PARENT_PATH programs)
  file(GLOB from_wheels ${programs}/../dist-info/nvidia_cuda_runtime*/licenses)
  find_file(FOVEA_CUDA_LICENCE NAMES EULA.txt License.txt copyright NO_DEFAULT_PATH REQUIRED
            HINTS ${programs}/.. ${from_wheels} /usr/share/doc/nvidia-cuda-toolkit
                  /usr/share/doc/cuda-cudart-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  install(FILES ${FOVEA_CUDA_LICENCE} DESTINATION share/fovea/licences RENAME cuda-runtime.txt)
endif()
file(GLOB_RECURSE pybind11_licence ${pybind11_DIR}/../../../../pybind11-*.dist-info/LICENSE)
install(FILES ${pybind11_licence} DESTINATION share/fovea/licences RENAME pybind11.txt)
