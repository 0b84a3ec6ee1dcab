# The run-time library once more, as a shared library that exports the C interface alone.
add_library(ocltune_runtime_shared SHARED
  $<TARGET_OBJECTS:ocltune_runtime> $<TARGET_OBJECTS:ocltune_space>)
add_library(ocltune::runtime_shared ALIAS ocltune_runtime_shared)
set(exported_symbols ${PROJECT_BINARY_DIR}/runtime_symbols.map)
file(CONFIGURE OUTPUT ${exported_symbols} CONTENT "{ global: ocltune_*; local: *; };\n")
set_target_properties(ocltune_runtime_shared PROPERTIES
  OUTPUT_NAME ocltune_runtime LINKER_LANGUAGE CXX LINK_DEPENDS ${exported_symbols}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(ocltune_runtime_shared PRIVATE LINKER:--version-script=${exported_symbols})
target_link_libraries(ocltune_runtime_shared PUBLIC ocltune_opencl PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(ocltune_runtime_shared
  INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/public/runtime>)
