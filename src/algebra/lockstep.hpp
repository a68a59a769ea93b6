// Arithmetic on many affine points at once. They take each step together, and so share its one inversion.
#pragma once

#include "algebra/curve.hpp"

namespace cuzk {

/// Returns the sum of `point` and the point at `other_x` on its line of this slope.
template <class F>
Affine<F> sum_along(const Affine<F>& point, const F& slope, const F& other_x) {
    const F x = slope.squared() - point.x - other_x;
    return {x, slope * (point.x - x) - point.y};
}

/// Adds terms[i] to sums[i], for any points.
template <class F>
void add_each(std::span<Affine<F>> sums, std::span<const Affine<F>> terms);

/// Returns factor·points[i], for points of order r or infinity. Its time depends on the factor, which must be public.
/// From a few dozen points on, it is cheaper than multiplying each.
template <class F>
std::vector<Affine<F>> multiply_each(std::span<const Affine<F>> points, const Fr& factor);

}  // namespace cuzk
