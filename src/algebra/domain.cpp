#include "algebra/domain.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace cuzk {
namespace {

/// r - 1 is 2^32 times an odd number.
constexpr unsigned two_adicity = 32;

/// g^((r - 1) / 2^32).
Fr largest_root() {
    const Bytes32 exponent = to_bytes(-Fr::one());
    Fr root = Fr::one();
    for (size_t byte = exponent.size(); byte-- > two_adicity / 8;) {
        root = root.pow(256) * Domain::coset_shift().pow(exponent[byte]);
    }
    return root;
}

}  // namespace

Domain::Domain(size_t points) : log_size_(static_cast<unsigned>(std::countr_zero(std::bit_ceil(points)))) {
    invariant(log_size_ <= two_adicity, "a domain has at most 2^32 points");
    root_ = largest_root().pow(uint64_t{1} << (two_adicity - log_size_));
}

size_t reversed_bits(size_t index, unsigned bits) {
    size_t reversed = 0;
    for (unsigned bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (index >> bit & 1);
    return reversed;
}

void reverse_index_bits(std::span<Fr> values) {
    const auto bits = static_cast<unsigned>(std::countr_zero(values.size()));
    parallel_for(values.size(), 1 << 12, [&](size_t i) {
        const size_t reversed = reversed_bits(i, bits);
        if (i < reversed) std::swap(values[i], values[reversed]);
    });
}

void fill_powers(std::span<Fr> out, const Fr& first, const Fr& ratio) {
    parallel_pieces(out.size(), 1 << 12, [&](size_t begin, size_t end) {
        out[begin] = first * ratio.pow(begin);
        for (size_t i = begin + 1; i < end; ++i) out[i] = out[i - 1] * ratio;
    });
}

void fill_reversed_powers(std::span<Fr> out, const Fr& first, const Fr& ratio) {
    fill_powers(out, first, ratio);
    reverse_index_bits(out);
}

}  // namespace cuzk
