# A Debian package for each component of install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpusim authors" CACHE STRING "The Maintainer field of the packages")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Whatever the packager's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME gpusim)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS clang)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "gpusim allocates a kernel's registers at each budget, runs it on a model of a
GPU, and says which budget is fastest and why. It reads PTX and its own ISA, and
CUDA and HIP source through clang or nvcc.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libgpusim-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
# The program's package holds the manual and the licence of both.
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "gpusim (= ${PROJECT_VERSION}), libfmt-dev, libicu-dev, libyaml-cpp-dev, libzip-dev, libdw-dev")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library, its header and its CMake package.")

include(CPack)
