gpusim_add_library(gpusim_isa)
target_link_libraries(gpusim_isa PUBLIC fmt::fmt PRIVATE ICU::uc ICU::data $<BUILD_INTERFACE:Boost::headers>)
target_include_directories(gpusim_isa SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# The include library is built into the program as one string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS front/text/library/dma.isa)
file(READ front/text/library/dma.isa dma_library)
file(CONFIGURE OUTPUT dma.inc @ONLY CONTENT [[R"isa(@dma_library@)isa"]])
