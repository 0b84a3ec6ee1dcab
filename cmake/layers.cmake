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

# Builds a top-level folder as a library. Each gets an include root that holds only itself,
# so including from a folder that is not listed under USES fails to compile.
function(ocltune_layer folder)
  cmake_parse_arguments(ARG "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  set(target ocltune_${folder})
  set(include_root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${include_root}/ocltune)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/ocltune/${folder} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  add_library(ocltune::${folder} ALIAS ${target})
  list(TRANSFORM ARG_USES PREPEND ocltune_)
  # Header-only, so users of the installed libraries do not need them.
  list(TRANSFORM ARG_PRIVATE REPLACE "^(Eigen3|nlohmann_json)::.*" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(${target} PUBLIC ${ARG_USES} ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  ocltune_compile_settings(${target})
endfunction()

# Makes a folder's main header includable as <ocltune/NAME>.
function(ocltune_main_header folder header)
  get_filename_component(name ${header} NAME)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/${folder}/ocltune/${name}
       CONTENT "#include \"ocltune/${folder}/${header}\"\n")
endfunction()
