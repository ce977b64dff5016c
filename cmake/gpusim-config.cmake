# What find_package(gpusim) reads. The library is static, so its users link what it calls.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(ICU COMPONENTS uc data)
find_dependency(yaml-cpp)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/gpusim-targets.cmake")
