#pragma once

#include "groth16/verifier.hpp"
#include "snarkpack/srs.hpp"
#include "snarkpack/transcript.hpp"

namespace cuzk::snarkpack {

/// Aggregates the proofs on all cores, and checks none of them. The result depends on the arguments alone.
/// The SRS must serve `padded_count(proofs.size())` proofs.
Aggregate aggregate(const Srs& srs, std::span<const groth16::Proof> proofs, const Bytes32& binding);

// The two steps of `aggregate` follow.

/// What the prover knows before it folds. The claim and the first round are computed together, since they share half of
/// the claim's pairings.
struct Argument {
    Vectors vectors;
    DeferredWeights weights;
    Transcript transcript;  ///< It has seen the claim's commitments and no more.
    Claim claim;
    Round first_round;
};

Argument begin_argument(const Srs& srs, std::span<const groth16::Proof> proofs, const Bytes32& binding);
/// Folds the vectors down to single elements, and opens their keys.
Aggregate argue(const Srs& srs, Argument argument);

}  // namespace cuzk::snarkpack
