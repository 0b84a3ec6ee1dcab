cmake_minimum_required(VERSION 3.25)
project(deploy_c LANGUAGES C)

if(NOT TARGET ocltune::runtime)
  find_package(ocltune REQUIRED COMPONENTS runtime)
endif()
set(TRANSPOSE_BESTS bests.json CACHE STRING "What 'ocltune export' wrote")

foreach(program deploy by_hand)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE ocltune::runtime)
  ocltune_embed(${program} transpose_bests ${TRANSPOSE_BESTS})
  ocltune_embed(${program} transpose_source ../transpose/transpose.cl)
endforeach()

add_executable(any_example any_example.c)
target_link_libraries(any_example PRIVATE ocltune::runtime_shared)
