# What every target of the project is compiled with.
function(gpusim_set_options target)
  # Fused multiply-adds would make results depend on the host's instruction set.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                                           $<$<BOOL:${GPUSIM_WERROR}>:-Werror>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()
