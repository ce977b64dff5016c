gpusim_add_layer(gpusim_sim)
target_link_libraries(gpusim_sim PUBLIC gpusim_isa Threads::Threads PRIVATE yaml-cpp)
