gpusim_add_library(gpusim_tools ^main.cpp)
# The program reads options and writes reports, and spends no time in either.
target_compile_options(gpusim_tools PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(gpusim_tools PUBLIC gpusim_sim Boost::program_options spdlog::spdlog nlohmann_json::nlohmann_json)

include(report/page/embed.cmake)

if(EMSCRIPTEN)
  return()
endif()

# The examples and the stand-in runtimes are looked for by their paths from the program.
file(RELATIVE_PATH examples ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gpusim/workloads)
file(RELATIVE_PATH stand_ins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gpusim)
target_compile_definitions(gpusim_tools PRIVATE GPUSIM_EXAMPLES="${examples}" GPUSIM_STAND_INS="${stand_ins}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/workloads ${PROJECT_BINARY_DIR}/examples SYMBOLIC)

add_executable(gpusim main.cpp)
gpusim_set_options(gpusim)
target_link_libraries(gpusim PRIVATE gpusim_tools)
set_target_properties(gpusim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The scripts that are installed for each shell.
foreach(shell bash zsh fish)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  add_custom_command(TARGET gpusim POST_BUILD COMMAND gpusim completion ${shell} > ${script} BYPRODUCTS ${script} VERBATIM)
endforeach()
