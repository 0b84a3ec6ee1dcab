find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_runner OBJECT support/doctest_runner.cpp support/paths.cpp)
target_link_libraries(test_runner PUBLIC doctest::doctest rapidcheck nlohmann_json::nlohmann_json)
target_include_directories(test_runner PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_runner PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  DOCTEST_CONFIG_USE_STD_HEADERS)
target_compile_definitions(test_runner PRIVATE OCLTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  OCLTUNE_BUILD_DIR="${PROJECT_BINARY_DIR}")
ocltune_compile_settings(test_runner)

# tests/FOLDER/*.cpp is one suite, linked against that folder's library.
function(ocltune_suite folder library main)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources} ${main} ${ARGN})
  target_link_libraries(${folder}_tests PRIVATE test_runner ${library})
  # Tests spend their time in the libraries; unoptimised, they compile in half the time.
  target_compile_options(${folder}_tests PRIVATE -O0)
  ocltune_compile_settings(${folder}_tests)
  # A test for each file lets CTest keep both cores busy.
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source ${sources})
    file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    string(REPLACE "_test.cpp" "" name ${path})
    add_test(NAME ${name} COMMAND ${folder}_tests --source-file=*/${path})
    # Some kernels hang or write wildly on purpose, so they must never find a GPU.
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "test cases: +0 "
                                            ENVIRONMENT OCL_ICD_VENDORS=pocl.icd)
  endforeach()
endfunction()

foreach(folder space runtime models search base device problem store)
  ocltune_suite(${folder} ocltune_${folder} support/plain_main.cpp)
endforeach()
target_link_libraries(runtime_tests PRIVATE ocltune_base)
add_library(fake_nvml MODULE support/fake_nvml.c)
ocltune_compile_settings(fake_nvml)
add_dependencies(device_tests fake_nvml)
target_link_libraries(problem_tests PRIVATE ocltune_store)
foreach(folder measure tuner analysis kernels)
  ocltune_suite(${folder} ocltune_kernels support/worker_main.cpp)
endforeach()
ocltune_suite(library ocltune_tuner library/main.cpp)
ocltune_suite(cli ocltune_kernels support/plain_main.cpp support/run_ocltune.cpp)
add_dependencies(cli_tests ocltune)
ocltune_suite(capture ocltune_draft support/plain_main.cpp support/run_ocltune.cpp)
file(GLOB scene_sources CONFIGURE_DEPENDS capture/program/*.c)
add_executable(scenes ${scene_sources})
target_link_libraries(scenes PRIVATE OpenCL::OpenCL Threads::Threads)
ocltune_compile_settings(scenes)
add_dependencies(capture_tests ocltune scenes)
target_link_libraries(kernels_tests PRIVATE PkgConfig::clblast)

add_test(NAME layout COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layout.sh)

if(OCLTUNE_PYTHON)
  file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} python/*_test.py)
  foreach(path ${python_tests})
    string(REPLACE "_test.py" "" name ${path})
    # scripts/test.sh makes this virtual environment.
    add_test(NAME ${name} COMMAND ${PROJECT_BINARY_DIR}/python-tests/bin/python -B -m pytest -q
                                  -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${path})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
      ENVIRONMENT "OCL_ICD_VENDORS=pocl.icd;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
endif()

# scripts/fuzz.sh links and runs it; this keeps it compiling, and lets lint see it.
add_library(expression_fuzzer OBJECT fuzz/expression_fuzzer.cpp)
target_link_libraries(expression_fuzzer PRIVATE ocltune_space)
ocltune_compile_settings(expression_fuzzer)
