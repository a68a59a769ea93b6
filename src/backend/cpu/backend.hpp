// Proving on threads and blst: for machines without a card, and as the plain twin that the CUDA backend is checked
// against.
#pragma once

#include "groth16/backend.hpp"

namespace cuzk::cpu {

std::unique_ptr<groth16::Backend> open_backend();

}  // namespace cuzk::cpu
