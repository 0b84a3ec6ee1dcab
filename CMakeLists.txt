cmake_minimum_required(VERSION 3.25)
project(ocltune VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "OpenCL kernel autotuner with a learned cost model")

option(OCLTUNE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(OCLTUNE_RUNTIME_ONLY "Build only the look-up library for applications" OFF)
option(OCLTUNE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)
include(cmake/ocltuneEmbed.cmake)

ocltune_layer(space)
ocltune_layer(runtime USES space HEADERS ocltune.h clblast.h
  PUBLIC ocltune_opencl PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(ocltune_runtime PRIVATE ${xxhash_INCLUDE_DIRS})
if(OCLTUNE_RUNTIME_ONLY)
  include(cmake/install.cmake)
  return()
endif()

ocltune_layer(models USES space
  PRIVATE Eigen3::Eigen PkgConfig::lbfgs PkgConfig::xgboost nlohmann_json::nlohmann_json fmt::fmt)
ocltune_layer(search USES models PRIVATE Eigen3::Eigen)
set(text_libraries nlohmann_json::nlohmann_json fmt::fmt)
ocltune_layer(base USES runtime PRIVATE ZLIB::ZLIB Threads::Threads ${text_libraries})
ocltune_layer(device USES base models PRIVATE ${text_libraries})
ocltune_layer(problem USES device PRIVATE ${text_libraries})
ocltune_layer(store USES problem PRIVATE SQLite::SQLite3 ${text_libraries})
target_include_directories(ocltune_store SYSTEM PRIVATE ${rapidjson_INCLUDE_DIRS})
ocltune_layer(measure USES problem PRIVATE Threads::Threads ${text_libraries})
ocltune_layer(tuner USES search store measure HEADERS ocltune.hpp PRIVATE ${text_libraries})
ocltune_layer(analysis USES tuner PRIVATE ${text_libraries})
ocltune_layer(draft USES tuner PRIVATE ${text_libraries})
ocltune_layer(kernels USES analysis
  PRIVATE Eigen3::Eigen PkgConfig::clblast fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(ocltune_base PRIVATE OCLTUNE_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernels/*.cl)
ocltune_embed_texts(ocltune_kernels ${kernel_sources})
file(GLOB page_parts CONFIGURE_DEPENDS analysis/report/*.css analysis/report/*.js)
ocltune_embed_texts_in_source(analysis/report/page.cpp ${page_parts})
include(cmake/results.cmake)

ocltune_layer(cli USES kernels draft PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
add_executable(ocltune cli/main.cpp)
target_link_libraries(ocltune PRIVATE ocltune_cli)
ocltune_compile_settings(ocltune)
include(cmake/install.cmake)

if(OCLTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  # scripts/check_install.sh runs these; here they get the project's warnings and lint.
  add_subdirectory(examples/deploy_c)
  add_subdirectory(examples/clblast_c)
  add_subdirectory(examples/tune_cpp)
  foreach(example deploy tuned_gemm first host_reference)
    ocltune_compile_settings(${example})
  endforeach()
endif()
