gpusim_add_layer(gpusim_tools EXCLUDE "^main\\.cpp$")
target_link_libraries(gpusim_tools PUBLIC gpusim_sim Boost::program_options spdlog::spdlog nlohmann_json::nlohmann_json)
target_compile_definitions(gpusim_tools PRIVATE GPUSIM_VERSION="${PROJECT_VERSION}")

# The HTML report's page is built into the program as one string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/page.html report/page/page.css
                                                                report/page/page.js)
file(READ report/page/page.css style)
file(READ report/page/page.js script)
file(READ report/page/page.html page)
file(CONFIGURE OUTPUT page.inc @ONLY CONTENT "R\"page(${page})page\"")
set_source_files_properties(report/html_report.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_executable(gpusim main.cpp)
gpusim_set_options(gpusim)
target_link_libraries(gpusim PRIVATE gpusim_tools)
set_target_properties(gpusim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
