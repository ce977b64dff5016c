gpusim_add_layer(gpusim_tools EXCLUDE "^main\\.cpp$")
target_link_libraries(gpusim_tools PUBLIC gpusim_sim Boost::program_options spdlog::spdlog nlohmann_json::nlohmann_json)
target_compile_definitions(gpusim_tools PRIVATE GPUSIM_VERSION="${PROJECT_VERSION}")

add_executable(gpusim main.cpp)
gpusim_set_options(gpusim)
target_link_libraries(gpusim PRIVATE gpusim_tools)
set_target_properties(gpusim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
