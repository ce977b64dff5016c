file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(gpusim_isa STATIC ${sources})
gpusim_set_options(gpusim_isa)
target_link_libraries(gpusim_isa PUBLIC fmt::fmt PRIVATE $<BUILD_INTERFACE:Boost::headers>)

# The include library is built into the program as one string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS front/text/library/dma.isa)
file(READ front/text/library/dma.isa dma_library)
file(CONFIGURE OUTPUT dma.inc @ONLY CONTENT [[R"isa(@dma_library@)isa"]])
set_source_files_properties(front/text/expander.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
