find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

# Tests spend their time in the libraries, so their own code is compiled for a quick build.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(cuzk_test_support STATIC ${support_sources})
set_source_files_properties(support/fixtures.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_include_directories(cuzk_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cuzk_test_support PUBLIC cuzk_filecoin cuzk_cpu cuzk_warnings GTest::gmock)

# A test program made of a folder's sources. It runs in the repository's root, where it finds its data.
function(cuzk_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE cuzk_test_support GTest::gmock_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

cuzk_tests(core-tests core nlohmann_json::nlohmann_json)
