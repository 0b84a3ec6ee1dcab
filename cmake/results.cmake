# The files in results/ become part of the library, so that it finds them wherever it is copied.
file(GLOB shipped_results CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/results/*.json)
set(shipped_literals "")
foreach(file ${shipped_results})
  file(READ ${file} text)
  string(APPEND shipped_literals "R\"ocltune(${text})ocltune\",\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/results/results.inc CONTENT "@shipped_literals@" @ONLY)
set_source_files_properties(store/deploy/shipped_results.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/results
  COMPILE_OPTIONS -Wno-overlength-strings)
