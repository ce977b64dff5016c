gpusim_list_refusals(refused_hip.txt)
file(GLOB hip_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER hip_sources EXCLUDE REGEX "/version.cpp$")
gpusim_add_runtime_objects(gpusim_hip_common ${hip_sources})

# The loader wants each version that a program names to exist, and then takes a symbol that has none.
set(script "hip_4.2 { local: _ZG*; _ZN*; _ZS*; _ZT*; _ZZ*; _Zn*; };")
foreach(node 4.3 4.4 4.5 5.0 5.1 5.2 5.3 5.5 5.6 6.0 6.1 6.2 6.4 6.5 7.1 7.2)
  string(APPEND script "\nhip_${node} {};")
endforeach()

foreach(version 5 6 7)
  gpusim_add_runtime_library(gpusim_hip_${version} libamdhip64.so.${version} "${script}" version.cpp)
  target_compile_definitions(gpusim_hip_${version} PRIVATE GPUSIM_HIP_VERSION=${version})
  target_link_libraries(gpusim_hip_${version} PRIVATE gpusim_hip_common gpusim_runtime)
endforeach()
