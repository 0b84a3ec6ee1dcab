cmake_minimum_required(VERSION 3.25)
project(tune_cpp LANGUAGES CXX)

if(NOT TARGET ocltune::tuner)
  find_package(ocltune REQUIRED COMPONENTS tuner)
endif()

foreach(example first host_reference)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE ocltune::tuner)
endforeach()
