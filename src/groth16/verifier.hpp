// Groth16 proofs, verifying keys, and the check that the chain makes.
#pragma once

#include "algebra/curve.hpp"

namespace cuzk::groth16 {

struct Proof {
    G1Affine a;
    G2Affine b;
    G1Affine c;

    static constexpr size_t size = 192;

    /// A, B and C, compressed.
    std::string encode() const;
    /// Empty unless `bytes` are three finite points of the right order.
    static std::optional<Proof> decode(ByteView bytes);
};

struct VerifyingKey {
    G1Affine alpha_g1, beta_g1;
    G2Affine beta_g2, gamma_g2;
    G1Affine delta_g1;
    G2Affine delta_g2;
    std::vector<G1Affine> inputs;  ///< A point for the constant, then one for each public input.

    /// The bytes of a `.vk` file with this many `inputs`: the points above, uncompressed, the list behind its count.
    static constexpr size_t encoded_size(size_t inputs) { return 864 + 4 + inputs * G1Affine::uncompressed_size; }

    std::string encode() const;
    /// Throws InputError.
    static VerifyingKey decode(ByteView bytes);
};

/// `inputs` leave out the constant.
bool verify(const VerifyingKey& key, const Proof& proof, std::span<const Fr> inputs);

}  // namespace cuzk::groth16
