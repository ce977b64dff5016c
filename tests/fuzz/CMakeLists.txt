target_sources(test_support PRIVATE yaml_target.cpp)

if(GPUSIM_FUZZ)
  add_executable(gpusim_fuzz main.cpp)
  target_link_options(gpusim_fuzz PRIVATE -fsanitize=fuzzer)
else()
  # The entry alone, so that the linters know how it is compiled.
  add_library(gpusim_fuzz OBJECT main.cpp)
endif()
gpusim_set_options(gpusim_fuzz)
target_link_libraries(gpusim_fuzz PRIVATE test_support)
