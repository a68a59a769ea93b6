// Multiples of a group's generator, from which any multiple is a sum of twenty.
#pragma once

#include "algebra/curve.hpp"

namespace cuzk {

struct GeneratorTable {
    static constexpr unsigned digit_bits = 13;
    static constexpr unsigned digits = 20;
    static_assert(digit_bits * digits >= scalar_bits);

    /// Entry (place << digit_bits) + d is d·2^(place·digit_bits)·G. Built on first use.
    template <class F>
    static std::span<const Affine<F>> entries();
};

}  // namespace cuzk
