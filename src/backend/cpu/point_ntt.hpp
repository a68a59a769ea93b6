// The work of preparing a key, as groth16::Backend describes it.
#pragma once

#include "algebra/curve.hpp"
#include "trace/progress.hpp"

namespace cuzk::cpu {

void multiply(std::span<const Fr> scalars, std::span<G1Affine> points);
void transform(std::span<G1Affine> points, const trace::Progress& progress);

}  // namespace cuzk::cpu
