#include "backend/cpu/ntt.hpp"

#include "base/parallel.hpp"

namespace cuzk::cpu {
namespace {

constexpr size_t grain = 1 << 12;

/// values[i] *= first·ratio^i.
void scale(std::span<Fr> values, const Fr& first, const Fr& ratio) {
    parallel_pieces(values.size(), grain, [&](size_t begin, size_t end) {
        Fr factor = first * ratio.pow(begin);
        for (size_t i = begin; i < end; ++i, factor *= ratio) values[i] *= factor;
    });
}

}  // namespace

Ntt::Ntt(const Domain& domain) : domain_(domain), roots_(domain.size() / 2), inverse_roots_(domain.size() / 2) {
    fill_reversed_powers(roots_.span(), Fr::one(), domain.root());
    fill_reversed_powers(inverse_roots_.span(), Fr::one(), domain.root().inverse());
}

void Ntt::evaluate(std::span<Fr> values, const Fr& shift) const {
    scale(values, Fr::one(), shift);
    transform(values, roots_);
}

void Ntt::interpolate(std::span<Fr> values, const Fr& shift) const {
    transform(values, inverse_roots_);
    scale(values, Fr(domain_.size()).inverse(), shift.inverse());
}

void Ntt::transform(std::span<Fr> values, const LargeArray<Fr>& roots) const {
    for (unsigned bit = domain_.log_size(); bit-- > 0;) {
        const size_t half = size_t{1} << bit;
        parallel_for(values.size() / 2, grain, [&](size_t pair) {
            const size_t block = pair >> bit;
            Fr& low = values[pair + block * half];
            Fr& high = values[pair + block * half + half];
            const Fr product = high * roots[block];
            high = low - product;
            low += product;
        });
    }
    reverse_index_bits(values);
}

}  // namespace cuzk::cpu
