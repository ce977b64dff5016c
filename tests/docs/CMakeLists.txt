add_test(NAME docs/links COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/links.py)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*/*.md)
foreach(page README.md ${pages})
  add_test(NAME ${page} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/commands.py ${PROJECT_BINARY_DIR} ${page})
  set_tests_properties(${page} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()

# The README's commands must work with no toolkit.
set_property(TEST README.md APPEND PROPERTY ENVIRONMENT GPUSIM_CUDA_HOME=${CMAKE_CURRENT_BINARY_DIR})
