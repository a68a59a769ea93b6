#include "backend/cpu/generator.hpp"

#include "algebra/generator_table.hpp"
#include "base/parallel.hpp"

namespace cuzk::cpu {
namespace {

size_t digit(const Bytes32& scalar, unsigned place) {
    const unsigned first = place * GeneratorTable::digit_bits;
    size_t window = 0;
    for (size_t byte = std::min<size_t>(first / 8 + 3, scalar.size()); byte-- > first / 8;)
        window = window << 8 | scalar[byte];
    return (window >> (first % 8)) % (size_t{1} << GeneratorTable::digit_bits);
}

/// Adds one digit of every scalar at a time, so that the affine additions share an inversion. A sum of low digits is
/// smaller than the next term and the two together are below r, so the points are never equal or opposite.
template <class F>
void multiply_batch(std::span<const Affine<F>> table, std::span<const Fr> scalars, std::span<Affine<F>> sums) {
    std::vector<Bytes32> integers(scalars.size());
    std::ranges::transform(scalars, integers.begin(), to_bytes);
    std::ranges::fill(sums, Affine<F>());
    std::vector<std::pair<Affine<F>*, Affine<F>>> additions;
    std::vector<F> runs;
    for (unsigned place = 0; place < GeneratorTable::digits; ++place) {
        additions.clear();
        runs.clear();
        for (size_t i = 0; i < sums.size(); ++i) {
            const Affine<F>& term = table[(size_t{place} << GeneratorTable::digit_bits) + digit(integers[i], place)];
            if (sums[i].is_infinity()) {
                sums[i] = term;
            } else if (!term.is_infinity()) {
                additions.emplace_back(&sums[i], term);
            }
        }
        for (const auto& [sum, term] : additions) runs.push_back(term.x - sum->x);
        invert_all<F>(runs);
        for (size_t i = 0; i < additions.size(); ++i) {
            const auto& [sum, term] = additions[i];
            const F slope = (term.y - sum->y) * runs[i];
            const F x = slope.squared() - sum->x - term.x;
            *sum = {x, slope * (sum->x - x) - sum->y};
        }
    }
}

}  // namespace

template <class F>
void multiply_generator(std::span<const Fr> scalars, std::span<Affine<F>> points) {
    const std::span<const Affine<F>> table = GeneratorTable::entries<F>();
    parallel_pieces(scalars.size(), 512, [&](size_t begin, size_t end) {
        multiply_batch(table, scalars.subspan(begin, end - begin), points.subspan(begin, end - begin));
    });
}

template void multiply_generator(std::span<const Fr>, std::span<G1Affine>);
template void multiply_generator(std::span<const Fr>, std::span<G2Affine>);

}  // namespace cuzk::cpu
