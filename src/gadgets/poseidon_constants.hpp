// Poseidon's constants, in the form that mainnet's circuits fix: each round key is moved back through the mixing
// before it, so that it is added to the output of an S-box. A textbook Poseidon has the same digest and other
// variables.
#pragma once

#include "algebra/field.hpp"

namespace cuzk::gadgets {

/// By rows. It acts on the state as a column.
using Matrix = std::vector<std::vector<Fr>>;

/// A round with one S-box, whose matrix is the identity outside its first row and column.
struct PartialRound {
    Fr key;
    std::vector<Fr> first_row;
    std::vector<Fr> first_column;
};

struct PoseidonConstants {
    static constexpr size_t full_rounds = 8;

    std::vector<Fr> initial_keys;  ///< Added before the first S-boxes.
    Matrix full_keys;              ///< Added after the S-boxes of each full round; zero for the last.
    Matrix mds;
    Matrix before_partial_rounds;  ///< Takes the place of `mds` in the fourth full round.
    std::vector<PartialRound> partial_rounds;
};

/// For a state of 3, 5, 9 or 12 elements.
PoseidonConstants poseidon_constants(size_t width);

}  // namespace cuzk::gadgets
