# The Python package. In the build folder it can be imported with PYTHONPATH=build/python.
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
Python_add_library(ocltune_python MODULE WITH_SOABI ${sources})
target_link_libraries(ocltune_python PRIVATE ocltune_cli pybind11::headers nlohmann_json::nlohmann_json)
ocltune_compile_settings(ocltune_python)
# Another module in the process may bring its own copies of the header-only libraries.
target_link_options(ocltune_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/ocltune)
set_target_properties(ocltune_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(ocltune_python ocltune)

file(MAKE_DIRECTORY ${package}/bin)
foreach(program ocltune ocltune-parse)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${program} ${package}/bin/${program} SYMBOLIC)
endforeach()
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ocltune ocltune/*)
foreach(part ${parts})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ocltune/${part} ${package}/${part} SYMBOLIC)
endforeach()

# A wheel holds the programs as an installation does, but inside the package.
if(SKBUILD)
  install(TARGETS ocltune ocltune-exec COMPONENT programs)
  install(TARGETS ocltune_opencl_layer DESTINATION ${CMAKE_INSTALL_LIBDIR}/ocltune
          COMPONENT programs)
  if(OCLTUNE_PARSER)
    install(TARGETS ocltune-parse COMPONENT programs)
  endif()
  install(TARGETS ocltune_python LIBRARY DESTINATION . COMPONENT programs)
  install(FILES _ocltune_command.py DESTINATION ${SKBUILD_PLATLIB_DIR} COMPONENT programs)
endif()
