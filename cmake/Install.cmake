include(CMakePackageConfigHelpers)

# Not while building, since a program built for SimGrid cannot be started alone.
function(wearcast_generate option file)
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:wearcast>]] ${option}
                                OUTPUT_FILE [[${PROJECT_BINARY_DIR}/${file}]] COMMAND_ERROR_IS_FATAL ANY)")
endfunction()
wearcast_generate(--manual-page wearcast.1)
wearcast_generate(--bash-completion wearcast.bash)

# So that the installed program finds the libraries of modules or of a conda environment by itself.
set_target_properties(wearcast PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS wearcast)
install(FILES ${PROJECT_BINARY_DIR}/wearcast.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/wearcast.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME wearcast)
install(DIRECTORY jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/wearcast)
install(FILES README.md CHANGELOG.md cluster.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

target_compile_features(wearcast_core INTERFACE cxx_std_20)
# The headers' inline arithmetic must round as the libraries' does.
target_compile_options(wearcast_core INTERFACE $<INSTALL_INTERFACE:-ffp-contract=off>)
get_property(libraries GLOBAL PROPERTY WEARCAST_PARTS)
list(TRANSFORM libraries PREPEND wearcast_)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wearcast)
install(TARGETS ${libraries} EXPORT wearcastTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/wearcast TYPE INCLUDE)
install(EXPORT wearcastTargets NAMESPACE wearcast:: DESTINATION ${package_folder})
write_basic_package_version_file(wearcastConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/wearcastConfig.cmake cmake/Libraries.cmake ${PROJECT_BINARY_DIR}/wearcastConfigVersion.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wearcast developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "predicts the wear and remaining life of CNC tools")
set(CPACK_PACKAGE_DESCRIPTION "An MPI program that compares, fits and applies tree ensembles, GLMs and survival models.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libabsl-dev, libfmt-dev, libhdf5-openmpi-dev, libhwy-dev, libmatio-dev, libpugixml-dev, librdkafka-dev, \
libutf8proc-dev, libzip-dev, nlohmann-json3-dev, zlib1g-dev")
include(CPack)
