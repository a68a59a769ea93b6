find_package(tomlplusplus REQUIRED)
find_package(spdlog REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)

# No time is spent in this code, and optimising the headers that it includes would take minutes.
add_compile_options(-O0)

# All that links neither gRPC nor protobuf, and so can run under sanitizers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cuzk_server STATIC ${sources})
target_link_libraries(cuzk_server
  PUBLIC cuzk_engine cuzk_cpu cuzk_cuda
  PRIVATE cuzk_warnings OpenSSL::Crypto tomlplusplus::tomlplusplus spdlog::spdlog prometheus-cpp::core)

set(proto ${PROJECT_SOURCE_DIR}/proto/cuzk/v1/proving.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(stubs ${generated}/cuzk/v1/proving)
add_custom_command(
  OUTPUT ${stubs}.pb.h ${stubs}.pb.cc ${stubs}.grpc.pb.h ${stubs}.grpc.pb.cc
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${proto}
  DEPENDS ${proto})
add_library(cuzk_proto STATIC ${stubs}.pb.cc ${stubs}.grpc.pb.cc)
target_include_directories(cuzk_proto SYSTEM PUBLIC ${generated})
target_link_libraries(cuzk_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)

cuzk_layer(rpc rpc gRPC::grpc++_reflection PUBLIC cuzk_server cuzk_proto)
