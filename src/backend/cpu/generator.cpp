#include "backend/cpu/generator.hpp"

#include "algebra/generator_table.hpp"
#include "algebra/lockstep.hpp"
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

/// Adds one digit of every scalar at a time, so that the affine additions share an inversion.
template <class F>
void multiply_batch(std::span<const Affine<F>> table, std::span<const Fr> scalars, std::span<Affine<F>> sums) {
    std::vector<Bytes32> integers(scalars.size());
    std::ranges::transform(scalars, integers.begin(), to_bytes);
    std::ranges::fill(sums, Affine<F>());
    std::vector<Affine<F>> terms(sums.size());
    for (unsigned place = 0; place < GeneratorTable::digits; ++place) {
        for (size_t i = 0; i < terms.size(); ++i)
            terms[i] = table[(size_t{place} << GeneratorTable::digit_bits) + digit(integers[i], place)];
        add_each<F>(sums, terms);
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
