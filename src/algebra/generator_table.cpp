#include "algebra/generator_table.hpp"

namespace cuzk {
namespace {

template <class F>
std::vector<Affine<F>> build() {
    std::vector<Point<F>> multiples(size_t{1} << GeneratorTable::digit_bits);
    std::vector<Affine<F>> table(GeneratorTable::digits * multiples.size());
    Point<F> point = Point<F>::generator();
    for (unsigned place = 0; place < GeneratorTable::digits; ++place) {
        const Affine<F> unit = point.affine();
        for (size_t i = 1; i < multiples.size(); ++i, point += unit) multiples[i] = point;
        make_affine<F>(multiples, std::span(table).subspan(place * multiples.size()));
    }
    return table;
}

}  // namespace

template <class F>
std::span<const Affine<F>> GeneratorTable::entries() {
    static const std::vector<Affine<F>> table = build<F>();
    return table;
}

template std::span<const G1Affine> GeneratorTable::entries();
template std::span<const G2Affine> GeneratorTable::entries();

}  // namespace cuzk
