# ocltune_embed(TARGET NAME FILE) lets the target's sources #include "NAME.h", which holds the
# file's text as `static const char NAME[]`, with a zero at its end. It follows edits of the file.
function(ocltune_embed target name file)
  get_filename_component(file ${file} ABSOLUTE)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  add_custom_command(OUTPUT ${folder}/${name}.h DEPENDS ${file} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${folder}/${name}.h
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${folder}/${name}.h)
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  # Characters, not a string literal, whose length compilers limit.
  file(READ ${INPUT} digits HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" characters "${digits}")
  file(WRITE ${OUTPUT} "static const char ${NAME}[] = {\n${characters}0};\n")
endif()
