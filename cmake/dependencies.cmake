find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash)

add_library(ocltune_opencl INTERFACE)
target_link_libraries(ocltune_opencl INTERFACE OpenCL::OpenCL)
# An application that links the run-time library chooses its own version of OpenCL.
target_compile_definitions(ocltune_opencl INTERFACE
  $<BUILD_INTERFACE:$<$<BOOL:$<TARGET_PROPERTY:OCLTUNE_OWN_TARGET>>:CL_TARGET_OPENCL_VERSION=120>>)

if(NOT OCLTUNE_RUNTIME_ONLY)
  find_package(CLI11 REQUIRED)
  pkg_check_modules(rapidjson REQUIRED RapidJSON)
  # Eigen 5 refuses a request for 3.4, and Eigen 3.4.0 a range that spans both.
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "ocltune needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
  endif()
  include(cmake/tuner_libraries.cmake)
  ocltune_find_tuner_libraries(REQUIRED)
  if(ocltune_missing_libraries)
    message(FATAL_ERROR "These libraries were not found: ${ocltune_missing_libraries}")
  endif()
endif()
