#pragma once

#include "base/large_array.hpp"
#include "groth16/backend.hpp"

namespace cuzk::cpu {

/// The n coefficients of h = (a·b - c)/Z, in six transforms and two vectors.
///
/// On the coset g·ω^i, Z is the constant g^n - 1. So the product of a and b there, interpolated, is c + h·(g^n - 1),
/// and c itself never has to visit the coset.
LargeArray<Fr> quotient_coefficients(const r1cs::Circuit& circuit, const r1cs::Witness& witness,
                                     const groth16::Task& task);

/// The scalars for a prepared key's H: (a·Db + b·Da)/n² for each row, in bit-reversed order. It takes four transforms.
LargeArray<Fr> quotient_values(const r1cs::Circuit& circuit, const r1cs::Witness& witness, const groth16::Task& task);

}  // namespace cuzk::cpu
