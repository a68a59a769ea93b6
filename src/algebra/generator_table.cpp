#include "algebra/generator_table.hpp"

namespace cuzk {
namespace {

template <class F>
std::vector<Affine<F>> build() {
    constexpr size_t multiples = (size_t{1} << GeneratorTable::digit_bits) - 1;
    std::vector<Affine<F>> table;
    std::vector<Point<F>> points(multiples);
    std::vector<F> z_inverse(multiples);
    Point<F> point = Point<F>::generator();
    for (unsigned place = 0; place < GeneratorTable::digits; ++place) {
        const Affine<F> unit = point.affine();
        for (size_t i = 0; i < multiples; ++i, point += unit) {
            points[i] = point;
            z_inverse[i] = point.z;
        }
        invert_all<F>(z_inverse);
        table.emplace_back();
        for (size_t i = 0; i < multiples; ++i) {
            const F square = z_inverse[i].squared();
            table.push_back({points[i].x * square, points[i].y * square * z_inverse[i]});
        }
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
