cmake_minimum_required(VERSION 3.25)
project(deploy_c LANGUAGES C)

if(NOT TARGET ocltune::runtime)
  find_package(ocltune REQUIRED COMPONENTS runtime)
endif()
set(TRANSPOSE_BESTS bests.json CACHE STRING "What 'ocltune export' wrote")

add_executable(deploy deploy.c)
target_link_libraries(deploy PRIVATE ocltune::runtime)
ocltune_embed(deploy transpose_bests ${TRANSPOSE_BESTS})
ocltune_embed(deploy transpose_source ../transpose/transpose.cl)
