# The components are `runtime` (ocltune::runtime and ocltune::runtime_shared, which need only OpenCL)
# and `tuner` (ocltune::tuner, and ocltune::kernels with the built-in problems). With none named, the tuner is
# there if the project enables C++ and its libraries are installed.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include(${CMAKE_CURRENT_LIST_DIR}/ocltuneRuntimeTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ocltuneEmbed.cmake)
set(ocltune_runtime_FOUND TRUE)

if(CMAKE_CXX_COMPILER_LOADED AND (NOT ocltune_FIND_COMPONENTS OR "tuner" IN_LIST ocltune_FIND_COMPONENTS))
  include(${CMAKE_CURRENT_LIST_DIR}/tuner_libraries.cmake)
  ocltune_find_tuner_libraries(QUIET)
  if(NOT ocltune_missing_libraries)
    include(${CMAKE_CURRENT_LIST_DIR}/ocltuneTunerTargets.cmake)
    set(ocltune_tuner_FOUND TRUE)
  endif()
endif()

foreach(ocltune_component ${ocltune_FIND_COMPONENTS})
  if(ocltune_FIND_REQUIRED_${ocltune_component} AND NOT ocltune_${ocltune_component}_FOUND)
    set(ocltune_FOUND FALSE)
    set(ocltune_NOT_FOUND_MESSAGE "'${ocltune_component}' is not available. The components are runtime and tuner; the tuner needs the language CXX and its libraries' development packages. Missing: ${ocltune_missing_libraries}")
  endif()
endforeach()
