find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# No time is spent in this code, and optimising the headers that it includes would take minutes.
add_compile_options(-O0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(cuzk ${sources})
target_link_libraries(cuzk PRIVATE cuzk_rpc cuzk_warnings CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS CUZK_VERSION="${PROJECT_VERSION}")
