#pragma once

#include "algebra/curve.hpp"

namespace cuzk::cpu {

/// points[i] = scalars[i]·G, for about 120 products of coordinates each.
template <class F>
void multiply_generator(std::span<const Fr> scalars, std::span<Affine<F>> points);

}  // namespace cuzk::cpu
