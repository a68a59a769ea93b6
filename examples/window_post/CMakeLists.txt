cmake_minimum_required(VERSION 3.16)
project(window_post LANGUAGES CXX)

find_package(cuzk REQUIRED)
add_executable(window_post main.cpp)
target_link_libraries(window_post PRIVATE cuzk::cuzk)
