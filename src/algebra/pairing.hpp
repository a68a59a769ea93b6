// The pairing's target group Gt, and long products of pairings.
#pragma once

#include "algebra/curve.hpp"

namespace cuzk {

/// An element c0 + c1·w of Fp12 that has order r, written multiplicatively. The default is one.
struct Gt {
    blst_fp12 raw = *blst_fp12_one();

    static constexpr size_t compressed_size = 6 * sizeof(Fp);

    friend Gt operator*(const Gt& a, const Gt& b);
    friend bool operator==(const Gt& a, const Gt& b) { return blst_fp12_is_equal(&a.raw, &b.raw); }
    Gt inverse() const;
    Gt pow(const Fr& exponent) const;

    /// The twelve coordinates, little-endian, with c0 first at every level of the tower.
    std::string uncompressed() const;
    /// The six coordinates of (c0 + 1) / c1, likewise. One has no such form, and gives bytes that do not decode.
    std::string compressed() const;
    /// Checks the coordinates' range and the element's order.
    static std::optional<Gt> from_compressed(ByteView bytes);
};

/// Stands for ⟨P, Q⟩, the product of the pairings e(p[i], q[i]).
struct InnerPairing {
    std::span<const G1Affine> p;
    std::span<const G2Affine> q;
};

/// Returns the product of each list, computed on all cores. The points of G2 must have order r or be infinity. Their
/// lines are computed only once for all the factors that name the same span.
std::vector<Gt> pairing_products(const std::vector<std::vector<InnerPairing>>& lists);

}  // namespace cuzk
