# Each bench/NAME.cpp is a program, build/bench/NAME.
file(GLOB benchmarks CONFIGURE_DEPENDS *.cpp)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ocltune_kernels fmt::fmt)
  ocltune_compile_settings(${name})
endforeach()
target_link_libraries(clblast_gemm PRIVATE PkgConfig::clblast nlohmann_json::nlohmann_json)
