cmake_minimum_required(VERSION 3.22)
project(gpusim VERSION 0.1.0 DESCRIPTION "A GPU simulator with a built-in register allocator" LANGUAGES CXX)

option(GPUSIM_WERROR "Treat compiler warnings as errors" OFF)
option(GPUSIM_TESTS "Build the tests" ON)
option(GPUSIM_PYTHON "Build the Python package, which needs nanobind" OFF)
option(GPUSIM_UNITY "Compile each folder as one translation unit" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Release flags" FORCE)
  endif()
endif()

include(cmake/options.cmake)
if(EMSCRIPTEN)
  include(playground/engine/engine.cmake)
  return()
endif()

# A conda environment on PATH has some of these libraries, which do not mix with the system's.
if(SKBUILD)
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
endif()
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc data)
find_package(yaml-cpp REQUIRED)
find_package(Threads REQUIRED)
# Debian's xxHash has no CMake package.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
# The assembler for hot code, which only x86 hosts compile.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)
endif()
# Debian's CMake package of libzip fails without its programs.
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
# elfutils has no CMake package.
find_library(ELF_LIBRARY elf REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)

include(cmake/sanitizers.cmake)

add_subdirectory(isa)
add_subdirectory(sim)
add_subdirectory(sim/api)

# A project that fetches this one gets the library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)

include(GNUInstallDirs)
add_subdirectory(sim/api/runtime)
add_subdirectory(tools/gpusim)
if(GPUSIM_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)
include(cmake/packages.cmake)
if(GPUSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
