function(gpusim_set_options target)
  # Fused multiply-adds would make results depend on the host's instruction set.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                                           $<$<BOOL:${GPUSIM_WERROR}>:-Werror>)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

# A static library of every source file below the calling folder, but those whose path matches EXCLUDE.
function(gpusim_add_layer target)
  cmake_parse_arguments(LAYER "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(LAYER_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${LAYER_EXCLUDE})
  endif()
  if(NOT sources)
    add_library(${target} STATIC ${PROJECT_SOURCE_DIR}/isa/support/error.cpp)
  else()
    add_library(${target} STATIC ${sources})
  endif()
  gpusim_set_options(${target})
endfunction()
