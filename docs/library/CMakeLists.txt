cmake_minimum_required(VERSION 3.22)
project(hot_lines LANGUAGES CXX)

if(GPUSIM_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(gpusim GIT_REPOSITORY ${GPUSIM_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gpusim)
else()
  find_package(gpusim 0.1 REQUIRED)
endif()

add_executable(hot_lines hot_lines.cpp)
target_link_libraries(hot_lines PRIVATE gpusim::gpusim)
