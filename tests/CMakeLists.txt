find_package(GTest REQUIRED)

# Tests spend their time in the libraries, so their own code is compiled for a quick build.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(cuzk_test_support STATIC ${support_sources})
set_source_files_properties(support/fixtures.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_include_directories(cuzk_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cuzk_test_support PUBLIC cuzk_filecoin cuzk_cpu cuzk_warnings GTest::gmock)

# A test program made of the sources in a list of folders. It runs in the repository's root, where it finds its data.
function(cuzk_tests name folders)
  list(TRANSFORM folders APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE cuzk_test_support GTest::gmock_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

add_subdirectory(emulator)

cuzk_tests(core-tests core nlohmann_json::nlohmann_json)
# It passes vectors that are wider than the registers, but only within itself.
set_source_files_properties(core/poseidon_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
cuzk_tests(fetch-tests fetch cuzk_fetch nlohmann_json::nlohmann_json)
set_tests_properties(fetch-tests PROPERTIES ENVIRONMENT no_proxy=127.0.0.1)
cuzk_tests(engine-tests engine cuzk_prover cuzk_emulator)
add_subdirectory(engine/scheduler)

# The CUDA backend's tests, linked once with the emulator and once with CUDA.
add_library(cuzk_gpu_tests OBJECT gpu/arithmetic_test.cpp gpu/kernel_test.cpp gpu/backend_test.cpp gpu/key_file_test.cpp)
target_link_libraries(cuzk_gpu_tests PUBLIC cuzk_test_support GTest::gmock_main)

add_executable(emulated-gpu-tests gpu/emulated_cards_test.cpp gpu/emulated_probes.cpp gpu/read_ahead_test.cpp
                                  emulator/emulator_test.cpp)
target_include_directories(emulated-gpu-tests BEFORE PRIVATE emulator/include)
# The linker may take the arithmetic for all kernels from this file.
set_source_files_properties(gpu/emulated_probes.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ftls-model=initial-exec")
target_link_libraries(emulated-gpu-tests PRIVATE cuzk_gpu_tests cuzk_emulator)
add_test(NAME emulated-gpu-tests COMMAND emulated-gpu-tests --gtest_brief=1 --gtest_filter=-RealCard.* WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(emulated-gpu-tests PROPERTIES COST 2)  # The longest, so it starts first.

if(CUZK_CUDA)
  add_executable(gpu-tests gpu/probes.cu)
  target_compile_options(gpu-tests PRIVATE --expt-relaxed-constexpr)
  target_link_libraries(gpu-tests PRIVATE cuzk_gpu_tests cuzk_cuda)
  add_test(NAME gpu-tests COMMAND gpu-tests --gtest_filter=-KeyPlans.*:Kites.*:EmulatedCard.* WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(gpu-tests PROPERTIES SKIP_REGULAR_EXPRESSION "NO GPU")
endif()
add_subdirectory(fuzz)
cuzk_tests(server-tests "log;config;server" cuzk_server)

# These run build/bin/cuzk, and make certificates with the openssl program.
cuzk_tests(cli-tests "cli;lotus" cuzk_cli)
set_tests_properties(cli-tests PROPERTIES COST 1)  # The second longest.
add_library(cuzk_test_profiler MODULE cli/profiler/profiler.cpp)
target_include_directories(cuzk_test_profiler SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
set_source_files_properties(cli/timing_test.cpp PROPERTIES COMPILE_DEFINITIONS CUZK_PROFILER="$<TARGET_FILE:cuzk_test_profiler>")
# Its backend.cpp defines all that the program would take from cuzk_cuda.
add_executable(cuzk-hung-card ${PROJECT_SOURCE_DIR}/src/cli/main.cpp cli/hung_card/backend.cpp)
target_include_directories(cuzk-hung-card PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cuzk-hung-card PRIVATE cuzk_cli cuzk_warnings)
# Once this has been preloaded, the daemon finds it under NVML's name.
add_library(cuzk_fake_nvml SHARED cli/nvml/nvml.cpp)
set_target_properties(cuzk_fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
set_source_files_properties(cli/alerts_test.cpp PROPERTIES COMPILE_DEFINITIONS CUZK_FAKE_NVML="$<TARGET_FILE:cuzk_fake_nvml>")
add_dependencies(cli-tests cuzk cuzk-hung-card cuzk_test_profiler cuzk_fake_nvml)
find_program(OPENSSL_PROGRAM openssl REQUIRED)
set_source_files_properties(cli/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS CUZK_OPENSSL="${OPENSSL_PROGRAM}")

add_test(NAME example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/example.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
# The example is also an object here, so that it is compiled with our warnings, and linted.
add_library(cuzk_example OBJECT ${PROJECT_SOURCE_DIR}/examples/window_post/main.cpp)
target_link_libraries(cuzk_example PRIVATE cuzk_library cuzk_warnings)
add_test(NAME architectures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/architectures.sh WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
# The README's commands use the pinned environment.
if(CUZK_SELF_CONTAINED)
  add_test(NAME readme COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/readme.sh ${PROJECT_BINARY_DIR} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # It runs make, which may link the program that other tests are running.
  set_tests_properties(readme PROPERTIES RUN_SERIAL ON)
endif()
