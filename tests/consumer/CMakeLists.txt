# Someone else's project. The install test builds it both ways.
cmake_minimum_required(VERSION 3.25)
project(Glimpse CXX)

if(FOVEA_URL)
  include(FetchContent)
  FetchContent_Declare(Fovea GIT_REPOSITORY ${FOVEA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Fovea)
else()
  find_package(Fovea REQUIRED)
endif()

add_executable(glimpse glimpse.cpp)
target_link_libraries(glimpse PRIVATE Fovea::core)
