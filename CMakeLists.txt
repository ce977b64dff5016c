cmake_minimum_required(VERSION 3.22)
project(gpusim VERSION 0.1.0 DESCRIPTION "A GPU simulator with a built-in register allocator" LANGUAGES CXX)

option(GPUSIM_WERROR "Treat compiler warnings as errors" OFF)
option(GPUSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Release flags" FORCE)
endif()

find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

include(GNUInstallDirs)
include(cmake/options.cmake)
include(cmake/sanitizers.cmake)

# Each layer links only the one below it, so an include that points the wrong way fails to link in its tests.
add_subdirectory(isa)
add_subdirectory(sim)
add_subdirectory(tools)
if(GPUSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
