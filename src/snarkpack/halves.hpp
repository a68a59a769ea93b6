// Computes an inner pairing of length n and both its cross terms with 1.5n pairings instead of 2n.
#pragma once

#include "algebra/pairing.hpp"

namespace cuzk::snarkpack {

struct SplitProduct {
    Gt whole;     ///< ⟨p, q⟩.
    Gt upper_g1;  ///< The upper half of p, paired with the lower half of q.
    Gt lower_g1;  ///< The lower half of p, paired with the upper half of q.
};

/// Returns the three products of each factor. The vectors all have the same even length.
std::vector<SplitProduct> split_products(const std::vector<InnerPairing>& factors);

}  // namespace cuzk::snarkpack
