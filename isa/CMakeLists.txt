gpusim_add_library(gpusim_isa)
target_link_libraries(gpusim_isa PUBLIC fmt::fmt $<BUILD_INTERFACE:Boost::headers> PRIVATE ICU::uc ICU::data)
target_include_directories(gpusim_isa SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# Each include library is built into the program as one string.
foreach(library dma hopper)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS front/text/library/${library}.isa)
  file(READ front/text/library/${library}.isa library_text)
  file(CONFIGURE OUTPUT ${library}.inc @ONLY CONTENT [[R"isa(@library_text@)isa"]])
endforeach()
