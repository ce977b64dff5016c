gpusim_add_layer(gpusim_isa)
target_link_libraries(gpusim_isa PUBLIC fmt::fmt PRIVATE Boost::headers)
