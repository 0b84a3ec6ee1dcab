include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ocltune)

# The folders' libraries and public headers, as the part of the package that is called `group`.
function(ocltune_install_folders group)
  foreach(folder ${ARGN})
    set_target_properties(ocltune_${folder} PROPERTIES EXPORT_NAME ${folder})
    install(TARGETS ocltune_${folder} EXPORT ocltune${group}Targets
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    if(EXISTS ${PROJECT_SOURCE_DIR}/include/ocltune/${folder})
      install(DIRECTORY include/ocltune/${folder} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ocltune)
    endif()
  endforeach()
  install(EXPORT ocltune${group}Targets NAMESPACE ocltune:: DESTINATION ${package_folder})
endfunction()

include(cmake/shared_runtime.cmake)
ocltune_install_folders(Runtime opencl space runtime runtime_shared)
# A project in plain C links with the C compiler, which adds neither.
target_link_libraries(ocltune_space INTERFACE $<INSTALL_INTERFACE:stdc++> $<INSTALL_INTERFACE:m>)
install(FILES include/ocltune/ocltune.h include/ocltune/clblast.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ocltune)

write_basic_package_version_file(ocltuneConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ocltuneConfig.cmake cmake/ocltuneEmbed.cmake cmake/tuner_libraries.cmake
              ${PROJECT_BINARY_DIR}/ocltuneConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
# The archive is named in full, so that a program runs wherever the library was installed.
set(pc_libraries "-l:libocltune_runtime.a -locltune_space -lstdc++ -lm -pthread")
configure_file(cmake/ocltune.pc.in ocltune.pc @ONLY)
set(pc_libraries "-locltune_runtime -Wl,-rpath,\${libdir}")
configure_file(cmake/ocltune.pc.in ocltune-shared.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ocltune.pc ${PROJECT_BINARY_DIR}/ocltune-shared.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(OCLTUNE_RUNTIME_ONLY)
  return()
endif()
# A build of the command alone can then be installed.
add_dependencies(ocltune ocltune_runtime_shared)

ocltune_install_folders(Tuner
  models search base device problem store measure tuner analysis draft kernels)
install(FILES include/ocltune/ocltune.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ocltune)
install(TARGETS ocltune ocltune-exec)
install(DIRECTORY results DESTINATION ${CMAKE_INSTALL_DATADIR}/ocltune)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The ocltune project")
  set(CPACK_PACKAGE_DESCRIPTION "Finds the fastest correct configuration of an OpenCL kernel on a
device. Holds the program, the C++ library and the C look-up library.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The ICD loader alone finds no device. Oclgrind checks each winner.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd, oclgrind")
  # What programs that link the libraries need.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-opencl-dev, libclblast-dev, libfmt-dev, liblbfgs-dev, libsqlite3-dev, libxgboost-dev, pkg-config, zlib1g-dev")
  include(CPack)
endif()
