#pragma once

#include "groth16/verifier.hpp"
#include "snarkpack/srs.hpp"
#include "snarkpack/transcript.hpp"

namespace cuzk::snarkpack {

/// Aggregates the proofs on all cores, and checks none of them. The result depends on the arguments alone.
/// The SRS must serve `padded_count(proofs.size())` proofs.
Aggregate aggregate(const Srs& srs, std::span<const groth16::Proof> proofs, const Bytes32& binding);

// These let a test make the same argument for vectors and a claim of its own.

/// Pads the proofs, takes their keys from the SRS, and leaves the weights empty.
Vectors initial_vectors(const Srs& srs, std::span<const groth16::Proof> proofs);
/// Argues that the weighted vectors have the claim. The transcript has seen the claim's commitments and no more.
Aggregate argue(const Srs& srs, Vectors vectors, const Claim& claim, Transcript transcript);

}  // namespace cuzk::snarkpack
