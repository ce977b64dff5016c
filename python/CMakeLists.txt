# The Python package. Its module is compiled here; build/python holds it with links to the sources, ready to import.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.9 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/gpusim)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(gpusim_python NB_DOMAIN gpusim NB_SUPPRESS_WARNINGS NOSTRIP ${sources})
gpusim_set_options(gpusim_python)
target_link_libraries(gpusim_python PRIVATE gpusim_tools)
# Other modules of the process may hold other versions of Boost and fmt.
target_link_options(gpusim_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gpusim_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                      UNITY_BUILD ${GPUSIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)

file(MAKE_DIRECTORY ${package})
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gpusim gpusim/*)
list(REMOVE_ITEM parts __pycache__)
foreach(part ${parts})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpusim/${part} ${package}/${part} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS gpusim_python LIBRARY DESTINATION ${SKBUILD_PLATLIB_DIR}/gpusim COMPONENT python)
else()
  # Where a wheel has the command.
  file(MAKE_DIRECTORY ${package}/_prefix/bin ${package}/_prefix/share/gpusim)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/gpusim ${package}/_prefix/bin/gpusim SYMBOLIC)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/workloads ${package}/_prefix/share/gpusim/workloads SYMBOLIC)
endif()
