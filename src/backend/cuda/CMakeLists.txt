add_library(cuzk_cuda STATIC not_built.cpp)
target_link_libraries(cuzk_cuda PUBLIC cuzk_groth16 PRIVATE cuzk_warnings)
