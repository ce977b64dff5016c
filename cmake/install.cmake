# Two components, `program` and `library`. Neither holds an absolute path, so a prefix can be moved.
include(CMakePackageConfigHelpers)

# So that building the program alone leaves all that is installed.
add_dependencies(gpusim gpusim_library gpusim_stand_ins)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS gpusim)
install(PROGRAMS tools/install-cuda TYPE BIN RENAME gpusim-install-cuda)
install(PROGRAMS tools/install-hip TYPE BIN RENAME gpusim-install-hip)
install(DIRECTORY workloads DESTINATION ${CMAKE_INSTALL_DATADIR}/gpusim)
# The architectures are built in; they, and the two lists of their keys, are copied for the manual's links.
install(DIRECTORY docs arch-configs TYPE DOC)
install(FILES isa/target/traits.hpp isa/target/costs.def DESTINATION ${CMAKE_INSTALL_DOCDIR}/isa/target)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(scripts ${PROJECT_BINARY_DIR}/completion)
install(FILES ${scripts}.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gpusim)
install(FILES ${scripts}.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME gpusim.fish)
# Debian's zsh looks in the first under /usr/local, and in the second under /usr.
foreach(folder site-functions vendor-completions)
  install(FILES ${scripts}.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder} RENAME _gpusim)
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gpusim)
install(TARGETS gpusim_library gpusim_sim gpusim_isa EXPORT gpusim-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY sim/api/include/ TYPE INCLUDE)
install(EXPORT gpusim-targets NAMESPACE gpusim:: DESTINATION ${package_folder})
write_basic_package_version_file(gpusim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gpusim-config.cmake ${PROJECT_BINARY_DIR}/gpusim-config-version.cmake DESTINATION ${package_folder})
