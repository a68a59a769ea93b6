// What SnarkPack (Gailly, Maller and Nitulescu, 2021) argues: that some vectors have the inner products of a claim.
// Each round halves the vectors and folds the claim to match, until the verifier can compute it from single elements.
#pragma once

#include "algebra/pairing.hpp"

namespace cuzk::snarkpack {

/// Each commitment is made twice: under the powers of α, and under those of β.
template <class T>
using Twice = std::array<T, 2>;

/// Groth16 proofs (a, b, c), the keys v and w that commit to them, and their weights s. All have one length.
struct Vectors {
    std::vector<G1Affine> a, c;
    Twice<std::vector<G1Affine>> w;
    std::vector<G2Affine> b;
    Twice<std::vector<G2Affine>> v;
    std::vector<Fr> s;
};

struct Commitments {
    Twice<Gt> ab;  ///< ⟨a, v⟩·⟨w, b⟩.
    Twice<Gt> c;   ///< ⟨c, v⟩.

    friend bool operator==(const Commitments&, const Commitments&) = default;
};

struct Claim {
    Commitments commitments;
    Gt ab;       ///< ⟨a, b⟩.
    G1Affine c;  ///< Σ s·c.

    friend bool operator==(const Claim&, const Claim&) = default;
};

/// The prover's message: the claims that pair one half of the vectors in G1 with the other half of the rest.
struct Round {
    Claim upper_g1, lower_g1;
};

/// Returns the claim that holds for these vectors.
Claim claim_of(const Vectors& vectors);

/// The protocol weighs b[i] by r^i and w[i] by 1/r^i. The prover leaves both as they are, and corrects their products
/// instead: the weights cancel in ⟨w, b⟩ up to one power of the result, and ⟨a, b⟩ takes them from a copy of a.
struct DeferredWeights {
    Fr r;
    std::vector<G1Affine> weighted_a;  ///< a[i]·r^i.
};

/// Sets the weights to the powers of r, and leaves the points as they are.
DeferredWeights defer_weights(Vectors& vectors, const Fr& r);

Round round_of(const Vectors& vectors, const DeferredWeights& weights);

/// Adds each vector's upper half to its lower one: times 1/y for those in G1, and times y for the rest.
void fold(Vectors& vectors, DeferredWeights& weights, const Fr& y);
/// Returns the claim about the folded vectors, given the one about the whole ones.
Claim folded(const Claim& claim, const Round& round, const Fr& y);

/// 1, base, base², and so on.
std::vector<Fr> powers(const Fr& base, size_t count);

}  // namespace cuzk::snarkpack
