gpusim_list_refusals(refused_runtime.txt)
gpusim_list_refusals(refused_driver.txt)

gpusim_add_runtime_objects(gpusim_cuda_queries errors.cpp properties.cpp)
gpusim_add_runtime_objects(gpusim_cudart_common registration.cpp runtime_calls.cpp runtime_exports.cpp)

gpusim_add_runtime_library(gpusim_cuda libcuda.so.1 "{ global: cu*; local: *; };" driver_calls.cpp driver_exports.cpp
                           tensor_maps.cpp)
target_link_libraries(gpusim_cuda PRIVATE gpusim_cuda_queries gpusim_runtime ${CMAKE_DL_LIBS})

foreach(version 12 13)
  set(name libcudart.so.${version})
  gpusim_add_runtime_library(gpusim_cudart_${version} ${name} "${name} { global: cuda*; __cuda*; local: *; };"
                             runtime_${version}_exports.cpp)
  target_link_libraries(gpusim_cudart_${version} PRIVATE gpusim_cudart_common gpusim_cuda_queries gpusim_cuda gpusim_runtime)
endforeach()
