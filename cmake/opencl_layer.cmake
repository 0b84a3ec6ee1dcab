# The OpenCL layer that `capture` and `exec` put into other programs.
include(GNUInstallDirs)
file(GLOB layer_sources CONFIGURE_DEPENDS layer/*.cpp)
add_library(ocltune_opencl_layer MODULE ${layer_sources})
target_link_libraries(ocltune_opencl_layer PRIVATE ocltune_runtime)
ocltune_include_root(ocltune_opencl_layer ${PROJECT_BINARY_DIR}/private/layer ${PROJECT_SOURCE_DIR} layer)
ocltune_compile_settings(ocltune_opencl_layer)
# It stands in for functions of every version of OpenCL.
target_compile_options(ocltune_opencl_layer PRIVATE -UCL_TARGET_OPENCL_VERSION
  -DCL_TARGET_OPENCL_VERSION=300)
# Its names must not clash with the program's, and its exit handlers must outlive a dlclose().
set(layer_exports ${PROJECT_SOURCE_DIR}/layer/exports.map)
target_link_options(ocltune_opencl_layer PRIVATE LINKER:--version-script=${layer_exports}
  LINKER:-z,nodelete)
set_target_properties(ocltune_opencl_layer PROPERTIES OUTPUT_NAME ocltune_layer
  LINK_DEPENDS ${layer_exports})
install(TARGETS ocltune_opencl_layer DESTINATION ${CMAKE_INSTALL_LIBDIR}/ocltune)

if(TARGET ocltune)
  add_dependencies(ocltune ocltune_opencl_layer)
  file(RELATIVE_PATH layer_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/ocltune)
  set_source_files_properties(draft/capture/under_layer.cpp PROPERTIES COMPILE_DEFINITIONS
    OCLTUNE_LAYER_FROM_PROGRAM="${layer_folder}/libocltune_layer.so")
endif()
