// Inner pairings together with the cross terms of their halves, for three quarters of the pairings.
#pragma once

#include "algebra/pairing.hpp"

namespace cuzk::snarkpack {

struct SplitProduct {
    Gt whole;     ///< ⟨p, q⟩.
    Gt upper_g1;  ///< The upper half of p, paired with the lower half of q.
    Gt lower_g1;  ///< The lower half of p, paired with the upper half of q.
};

/// The vectors all have the same even length.
std::vector<SplitProduct> split_products(const std::vector<InnerPairing>& factors);

}  // namespace cuzk::snarkpack
