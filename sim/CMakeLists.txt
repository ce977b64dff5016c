include(${PROJECT_SOURCE_DIR}/cmake/embed_archs.cmake)
gpusim_embed_archs(${CMAKE_CURRENT_BINARY_DIR}/built_in_archs.cpp)

gpusim_add_layer(gpusim_sim)
target_sources(gpusim_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_archs.cpp)
target_link_libraries(gpusim_sim PUBLIC gpusim_isa Threads::Threads PRIVATE yaml-cpp)
