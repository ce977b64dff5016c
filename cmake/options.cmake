# What every target of the project is compiled with.
function(gpusim_set_options target)
  # Fused multiply-adds would make results depend on the host's instruction set.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                                           $<$<BOOL:${GPUSIM_WERROR}>:-Werror>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

# gpusim_group_by_folder(TARGET SOURCE...)
# Most of the time to compile or lint a file goes to headers and templates that its neighbours have too, so each folder
# is one translation unit. CMake compiles apart any file that has options of its own.
function(gpusim_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUSIM_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# gpusim_add_library(TARGET [EXCLUDED REGEX]): a static library of the .cpp files below the calling folder.
function(gpusim_add_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  foreach(excluded ${ARGN} ${GPUSIM_LEFT_OUT_OF_${target}})
    list(FILTER sources EXCLUDE REGEX ${excluded})
  endforeach()
  add_library(${target} STATIC ${sources})
  gpusim_set_options(${target})
  # The Python module links these. Nothing replaces their functions, so calls may still be inlined.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # Holds the files that the build generates, which are included by their bare names.
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  gpusim_group_by_folder(${target} ${sources})
endfunction()
