// The points on which a circuit's rows are polynomials: row i sits at ω^i.
#pragma once

#include "algebra/field.hpp"

namespace cuzk {

/// The n-th roots of unity, for n a power of two up to 2^32.
class Domain {
public:
    /// The smallest domain with at least `points` points.
    explicit Domain(size_t points);

    unsigned log_size() const { return log_size_; }
    size_t size() const { return size_t{1} << log_size_; }
    /// ω, the primitive root that mainnet's keys were made with.
    const Fr& root() const { return root_; }
    /// x^n - 1, which is zero exactly on the domain.
    Fr vanishing(const Fr& x) const { return x.pow(size()) - Fr::one(); }

    /// g, which generates the whole multiplicative group. The coset g·ω^i is where quotients are taken.
    static Fr coset_shift() { return Fr(7); }

private:
    unsigned log_size_;
    Fr root_;
};

/// `index` with its lowest `bits` bits in reverse order, and no others.
size_t reversed_bits(size_t index, unsigned bits);

/// Swaps each element with the one whose index has the same bits in reverse order. The size is a power of two.
void reverse_index_bits(std::span<Fr> values);

/// out[i] = first·ratio^i, on all cores.
void fill_powers(std::span<Fr> out, const Fr& first, const Fr& ratio);
/// The same in bit-reversed order.
void fill_reversed_powers(std::span<Fr> out, const Fr& first, const Fr& ratio);

}  // namespace cuzk
