# The stand-in libraries that `gpusim exec` gives a program in place of the vendor's. The target gpusim_stand_ins
# builds them all.

# They are loaded into programs that have no sanitizer's runtime.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
add_custom_target(gpusim_stand_ins)

# gpusim_add_runtime_library(TARGET NAME VERSION_SCRIPT SOURCE...): runtime/NAME, which exports what the script says.
function(gpusim_add_runtime_library target name script)
  add_library(${target} SHARED ${ARGN})
  gpusim_set_options(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE Boost::headers)
  set(script_file ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script_file} CONTENT "${script}\n")
  # A library stays loaded after dlclose, since it holds the GPU's state.
  target_link_options(${target} PRIVATE LINKER:--version-script=${script_file} LINKER:-z,defs LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX "" LINK_DEPENDS ${script_file}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime UNITY_BUILD ${GPUSIM_UNITY}
                        UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  add_dependencies(gpusim_stand_ins ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpusim COMPONENT program)
endfunction()

# gpusim_add_runtime_objects(TARGET SOURCE...): code that several of the libraries hold.
function(gpusim_add_runtime_objects target)
  add_library(${target} OBJECT ${ARGN})
  gpusim_set_options(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE Boost::headers)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${GPUSIM_UNITY})
endfunction()

# gpusim_list_refusals(FILE): turns a file of names into NAME.inc, which exports each as a call that fails by name.
function(gpusim_list_refusals file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} lines REGEX "^[^#]")
  string(REGEX REPLACE "([A-Za-z0-9_]+)[ ;]*" "GPUSIM_REFUSE(\\1)\n" calls "${lines}")
  cmake_path(GET file STEM name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${calls}")
endfunction()

# One library holds the core, so that all stand-ins in a process share a connection.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp)
gpusim_add_runtime_library(gpusim_runtime libgpusim-runtime.so "{ global: *N6gpusim7runtime*; *NK6gpusim7runtime*; local: *; };"
                           ${core_sources})
target_link_libraries(gpusim_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(cuda)
add_subdirectory(hip)
