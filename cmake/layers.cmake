function(ocltune_compile_settings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                                             OCLTUNE_OWN_TARGET ON)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition
    # GCC 12 reports overlaps in std::string's operator+ that cannot happen.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${OCLTUNE_WERROR}>:-Werror>)
endfunction()

# Gives a target an include root in which <ocltune/NAME> exists only for the given names.
function(ocltune_include_root target root from)
  file(MAKE_DIRECTORY ${root}/ocltune)
  foreach(name ${ARGN})
    if(EXISTS ${from}/${name})
      file(CREATE_LINK ${from}/${name} ${root}/ocltune/${name} SYMBOLIC)
    endif()
  endforeach()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# Builds a top-level folder as a library. Its public headers are in include/ocltune/FOLDER, or are
# named under HEADERS; its private ones lie beside its sources. Its include roots hold nothing else,
# so including from a folder that is not listed under USES fails to compile.
function(ocltune_layer folder)
  cmake_parse_arguments(ARG "" "" "USES;HEADERS;PUBLIC;PRIVATE" ${ARGN})
  set(target ocltune_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  add_library(ocltune::${folder} ALIAS ${target})
  list(TRANSFORM ARG_USES PREPEND ocltune_)
  # Header-only, so users of the installed libraries do not need them.
  list(TRANSFORM ARG_PRIVATE REPLACE "^(Eigen3|nlohmann_json)::.*" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(${target} PUBLIC ${ARG_USES} ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  ocltune_include_root(${target} ${PROJECT_BINARY_DIR}/public/${folder}
                       ${PROJECT_SOURCE_DIR}/include/ocltune ${folder} ${ARG_HEADERS})
  ocltune_include_root(${target} ${PROJECT_BINARY_DIR}/private/${folder}
                       ${PROJECT_SOURCE_DIR} ${folder})
  ocltune_compile_settings(${target})
endfunction()
