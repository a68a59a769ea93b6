add_executable(cuzk-stages stages.cpp)
target_link_libraries(cuzk-stages PRIVATE cuzk_cuda cuzk_filecoin cuzk_warnings)
