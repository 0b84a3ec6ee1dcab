cmake_minimum_required(VERSION 3.25)
project(clblast_c LANGUAGES C)

if(NOT TARGET ocltune::runtime)
  find_package(ocltune REQUIRED COMPONENTS runtime)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(clblast REQUIRED IMPORTED_TARGET clblast)

add_executable(tuned_gemm tuned_gemm.c)
target_link_libraries(tuned_gemm PRIVATE ocltune::runtime PkgConfig::clblast)
