find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED)

function(gpusim_set_test_options target)
  gpusim_set_options(${target})
  # Optimising the tests themselves would double the build time and gain nothing.
  target_compile_options(${target} PRIVATE -O0)
  target_compile_definitions(${target} PRIVATE GPUSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               GPUSIM_PROGRAM="${PROJECT_BINARY_DIR}/gpusim")
  target_link_libraries(${target} PRIVATE GTest::gmock nlohmann_json::nlohmann_json)
endfunction()

# gpusim_add_tests(NAME FOLDER LIBRARY...): one test program from the folder's files.
function(gpusim_add_tests name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  if(name STREQUAL sim)
    list(FILTER sources EXCLUDE REGEX ^sim/api/)
  endif()
  add_executable(${name}_tests ${sources})
  gpusim_set_test_options(${name}_tests)
  gpusim_group_by_folder(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gtest_main)
  target_precompile_headers(${name}_tests PRIVATE <gmock/gmock.h> <filesystem> <nlohmann/json.hpp>)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "GPUSIM_CHECK=1;GPUSIM_COMPILER=built-in;GPUSIM_CACHE=${PROJECT_BINARY_DIR}/cache")
endfunction()

file(GLOB_RECURSE support CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*.cpp)
add_library(test_support STATIC ${support} fuzz/targets.cpp)
gpusim_set_test_options(test_support)
gpusim_group_by_folder(test_support ${support})
target_link_libraries(test_support PUBLIC gpusim_sim)

gpusim_add_tests(isa isa gpusim_isa)
gpusim_add_tests(sim sim test_support)
gpusim_add_tests(api sim/api gpusim_library)
gpusim_add_tests(tools tools gpusim_tools test_support)
gpusim_add_tests(system system gpusim_tools test_support)
add_dependencies(tools_tests gpusim)
add_dependencies(system_tests gpusim)

# The examples are built from outside by docs/guide/library.md; here, so that warnings and the linters reach them.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/library/*.cpp)
add_library(library_example OBJECT ${examples})
gpusim_set_options(library_example)
target_link_libraries(library_example PRIVATE gpusim::gpusim)

add_test(NAME layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hip/test_*.py hip/random_programs.py
     programs/test_*.py)
foreach(script ${scripts})
  add_test(NAME ${script} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${script} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "GPUSIM=${PROJECT_BINARY_DIR}/gpusim;GPUSIM_CHECK=1;GPUSIM_CACHE=${PROJECT_BINARY_DIR}/cache")
endforeach()
add_subdirectory(docs)
add_subdirectory(fuzz)
