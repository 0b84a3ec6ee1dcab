# ocltune-parse, the one program that links Clang. OCLTUNE_LLVM_CONFIG picks the version.
find_program(OCLTUNE_LLVM_CONFIG REQUIRED NAMES llvm-config-15 llvm-config llvm-config-16
  llvm-config-17 llvm-config-18 llvm-config-19 llvm-config-20 llvm-config-21 NAMES_PER_DIR)
foreach(folder includedir libdir)
  execute_process(COMMAND ${OCLTUNE_LLVM_CONFIG} --${folder} OUTPUT_VARIABLE llvm_${folder}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
file(GLOB clang_library ${llvm_libdir}/libclang-cpp.so*)
file(GLOB llvm_library ${llvm_libdir}/libLLVM*.so)
file(GLOB opencl_header ${llvm_libdir}/clang/*/include/opencl-c-base.h)
if(NOT clang_library OR NOT opencl_header OR NOT EXISTS ${llvm_includedir}/clang/AST/Expr.h)
  message(FATAL_ERROR "Clang's libraries and headers are not in ${llvm_libdir}. Install them, name "
    "another LLVM with -DOCLTUNE_LLVM_CONFIG=PATH, or build with -DOCLTUNE_PARSER=OFF.")
endif()
foreach(found clang_library llvm_library opencl_header)
  list(GET ${found} 0 ${found})
endforeach()

# The program holds OpenCL's header, so that it needs no file of Clang's at run time.
file(READ ${opencl_header} text)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/opencl-c-base.h.inc
     CONTENT "R\"ocltune(@text@)ocltune\"\n" @ONLY)

add_executable(ocltune-parse parser/main.cpp parser/frontend.cpp parser/tree_reader.cpp
                             parser/types.cpp)
ocltune_compile_settings(ocltune-parse)
target_include_directories(ocltune-parse PRIVATE ${PROJECT_BINARY_DIR}/embedded
  ${PROJECT_BINARY_DIR}/private/draft ${PROJECT_SOURCE_DIR}/include)
target_include_directories(ocltune-parse SYSTEM PRIVATE ${llvm_includedir})
target_link_libraries(ocltune-parse PRIVATE ${clang_library} ${llvm_library}
  nlohmann_json::nlohmann_json)
set_target_properties(ocltune-parse PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(ocltune ocltune-parse)
include(GNUInstallDirs)
install(TARGETS ocltune-parse)
