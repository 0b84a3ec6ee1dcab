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
ocltune_layer(runtime USES space PUBLIC ocltune_opencl PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(ocltune_runtime PRIVATE ${xxhash_INCLUDE_DIRS})
ocltune_main_header(runtime ocltune.h)
ocltune_main_header(runtime clblast.h)
if(OCLTUNE_RUNTIME_ONLY)
  include(cmake/install.cmake)
  return()
endif()

ocltune_layer(models USES space
  PRIVATE Eigen3::Eigen PkgConfig::lbfgs PkgConfig::xgboost nlohmann_json::nlohmann_json fmt::fmt)
ocltune_layer(search USES models PRIVATE Eigen3::Eigen)
ocltune_layer(tuner USES search runtime
  PRIVATE SQLite::SQLite3 ZLIB::ZLIB nlohmann_json::nlohmann_json fmt::fmt
          Threads::Threads)
target_include_directories(ocltune_tuner SYSTEM PRIVATE ${rapidjson_INCLUDE_DIRS})
ocltune_main_header(tuner library/ocltune.hpp)
ocltune_layer(kernels USES tuner
  PRIVATE Eigen3::Eigen PkgConfig::clblast fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(ocltune_tuner PRIVATE OCLTUNE_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernels/*.cl)
ocltune_embed_texts(ocltune_kernels ${kernel_sources})
file(GLOB page_parts CONFIGURE_DEPENDS tuner/report/*.css tuner/report/*.js)
ocltune_embed_texts_in_source(tuner/report/page.cpp ${page_parts})
include(cmake/results.cmake)

ocltune_layer(cli USES kernels PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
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
