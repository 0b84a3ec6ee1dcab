# Makes each file includable as a string literal: kernels/mi/common.cl becomes
#   const char* const common =
#   #include "kernels/mi/common.cl.inc"
#   ;
function(ocltune_write_literals)
  foreach(file ${ARGN})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc
         CONTENT "R\"ocltune(@text@)ocltune\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
endfunction()

function(ocltune_embed_texts target)
  ocltune_write_literals(${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

function(ocltune_embed_texts_in_source source)
  ocltune_write_literals(${ARGN})
  set_source_files_properties(${source} PROPERTIES
    INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/embedded)
endfunction()
