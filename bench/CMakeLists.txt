# Each bench/NAME.cpp is a program, build/bench/NAME.
file(GLOB benchmarks CONFIGURE_DEPENDS *.cpp)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ocltune_kernels fmt::fmt)
  ocltune_compile_settings(${name})
endforeach()
target_link_libraries(clblast_gemm PRIVATE PkgConfig::clblast nlohmann_json::nlohmann_json)

# Programs that know nothing of ocltune, for bench/whole_programs.py and bench/exec_overhead.py.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(program_${name} ${source})
  target_link_libraries(program_${name} PRIVATE OpenCL::OpenCL)
  ocltune_compile_settings(program_${name})
endforeach()
target_link_libraries(program_gemm PRIVATE PkgConfig::clblast)
