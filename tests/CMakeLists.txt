find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED)

# One test program for each library, from the folder of the same name.
foreach(layer isa sim library tools)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  gpusim_set_options(${layer}_tests)
  # Optimising the tests themselves would double the build time and gain nothing.
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_compile_definitions(${layer}_tests PRIVATE GPUSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                    GPUSIM_PROGRAM="$<TARGET_FILE:gpusim>")
  target_link_libraries(${layer}_tests PRIVATE gpusim_${layer} GTest::gmock GTest::gtest_main
                                               nlohmann_json::nlohmann_json)
  add_test(NAME ${layer} COMMAND ${layer}_tests --gtest_brief=1)
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT GPUSIM_CHECK=1)
endforeach()

# The example is built from outside by docs/library.md; here, so that warnings and the linters reach it.
add_library(library_example OBJECT ${PROJECT_SOURCE_DIR}/docs/library/hot_lines.cpp)
gpusim_set_options(library_example)
target_link_libraries(library_example PRIVATE gpusim::gpusim)

add_test(NAME layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py)
add_subdirectory(docs)
add_subdirectory(fuzz)
