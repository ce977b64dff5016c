include(${PROJECT_SOURCE_DIR}/cmake/embed_archs.cmake)
gpusim_embed_archs(${CMAKE_CURRENT_BINARY_DIR}/built_in_archs.cpp)

gpusim_add_library(gpusim_sim ^api/)
target_sources(gpusim_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_archs.cpp)
target_compile_definitions(gpusim_sim PUBLIC $<BUILD_INTERFACE:GPUSIM_VERSION="${PROJECT_VERSION}">)
target_link_libraries(gpusim_sim PUBLIC gpusim_isa Threads::Threads $<BUILD_INTERFACE:Boost::headers> PRIVATE yaml-cpp
                      "$<BUILD_INTERFACE:${ZIP_LIBRARY};${DW_LIBRARY};${ELF_LIBRARY}>"
                      "$<INSTALL_INTERFACE:zip;dw;elf>")
target_include_directories(gpusim_sim SYSTEM PRIVATE ${ZIP_INCLUDE_DIR} ${XBYAK_INCLUDE_DIR})

# Loops over lanes vectorise only where float operations may be computed on both sides of a choice.
file(GLOB lane_sources CONFIGURE_DEPENDS exec/ops/*.cpp exec/x86/*.cpp exec/copies_in_flight.cpp exec/flight_checks.cpp input/contents.cpp)
list(FILTER lane_sources EXCLUDE REGEX /runtime.cpp$)
set_source_files_properties(${lane_sources} PROPERTIES COMPILE_OPTIONS
                            "$<$<NOT:$<CONFIG:Debug>>:-O3>;-fno-math-errno;-fno-trapping-math")

# The header that stands in for the CUDA toolkit is built into the program as one string.
foreach(part prelude prelude_math prelude_hip prelude_amd)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS toolchain/${part}.cuh)
  file(READ toolchain/${part}.cuh text)
  string(APPEND prelude "${text}")
endforeach()
file(CONFIGURE OUTPUT prelude.inc @ONLY CONTENT [[R"prelude(@prelude@)prelude"]])
