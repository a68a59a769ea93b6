#include "algebra/lockstep.hpp"

#include <algorithm>

namespace cuzk {
namespace {

__extension__ using Uint128 = unsigned __int128;

template <class F>
using Points = std::vector<Affine<F>>;

/// Each group has a radix by which its points are cheap to multiply: the parameter in G2, and its square in G1.
template <class F>
constexpr size_t radix_power = std::is_same_v<F, Fp> ? 2 : 1;

Fp conjugate(const Fp& value) { return value; }

Fp2 conjugate(Fp2 value) {
    blst_fp_cneg(&value.raw.fp[1], &value.raw.fp[1], true);
    return value;
}

/// Multiplies a point by the radix, using the curve's endomorphism. Its two constants are derived from the generator.
template <class F>
Affine<F> times_radix(const Affine<F>& point) {
    static const std::pair<F, F> constants = [] {
        const Affine<F> from = Point<F>::generator().affine();
        const Affine<F> to = Point(from).times(Fr(curve_parameter).pow(radix_power<F>)).affine();
        return std::pair(to.x * conjugate(from.x).inverse(), to.y * conjugate(from.y).inverse());
    }();
    return {conjugate(point.x) * constants.first, conjugate(point.y) * constants.second};
}

/// Divides the little-endian number by the parameter, and returns the remainder.
uint64_t divide_by_parameter(std::array<uint64_t, 4>& limbs) {
    uint64_t remainder = 0;
    for (size_t i = limbs.size(); i-- > 0;) {
        const Uint128 dividend = Uint128{remainder} << 64 | limbs[i];
        limbs[i] = static_cast<uint64_t>(dividend / curve_parameter);
        remainder = static_cast<uint64_t>(dividend % curve_parameter);
    }
    return remainder;
}

/// Signed digits are zero or odd, and smaller than this.
constexpr int digit_bound = 8;

/// Returns digits d with Σ d[i]·2^i = value, of which one in five is not zero.
std::vector<int> signed_digits(Uint128 value) {
    std::vector<int> digits;
    for (; value != 0; value /= 2) {
        int digit = value % 2 == 0 ? 0 : static_cast<int>(value % (Uint128{2} * digit_bound));
        if (digit > digit_bound) digit -= 2 * digit_bound;
        value -= static_cast<Uint128>(digit);
        digits.push_back(digit);
    }
    return digits;
}

/// Writes the scalar in the group's radix, lowest part first, and returns each part's signed digits.
template <class F>
std::vector<std::vector<int>> split(const Fr& scalar) {
    auto limbs = std::bit_cast<std::array<uint64_t, 4>>(to_bytes(scalar));
    std::vector<std::vector<int>> parts(limbs.size() / radix_power<F>);
    for (std::vector<int>& digits : parts) {
        Uint128 part = divide_by_parameter(limbs);
        if (radix_power<F> == 2) part += Uint128{divide_by_parameter(limbs)} * curve_parameter;
        digits = signed_digits(part);
    }
    return parts;
}

template <class F>
void double_each(Points<F>& points) {
    std::vector<F> inverse_runs(points.size());
    for (size_t i = 0; i < points.size(); ++i)
        inverse_runs[i] = points[i].is_infinity() ? F::one() : points[i].y + points[i].y;
    invert_all<F>(inverse_runs);
    // Infinity gets the slope zero, and stays where it is.
    for (size_t i = 0; i < points.size(); ++i) {
        const F square = points[i].x.squared();
        points[i] = sum_along(points[i], (square + square + square) * inverse_runs[i], points[i].x);
    }
}

/// Returns the points times 1, 3, 5 and so on, up to the bound of digits.
template <class F>
std::vector<Points<F>> odd_multiples(std::span<const Affine<F>> points) {
    Points<F> twice(points.begin(), points.end());
    std::vector<Points<F>> multiples(digit_bound / 2, twice);
    double_each(twice);
    for (size_t i = 1; i < multiples.size(); ++i) {
        multiples[i] = multiples[i - 1];
        add_each<F>(multiples[i], twice);
    }
    return multiples;
}

}  // namespace

template <class F>
void add_each(std::span<Affine<F>> sums, std::span<const Affine<F>> terms) {
    std::vector<size_t> with_chord;
    std::vector<F> inverse_runs;
    with_chord.reserve(sums.size());
    inverse_runs.reserve(sums.size());
    for (size_t i = 0; i < sums.size(); ++i) {
        if (terms[i].is_infinity()) continue;
        if (sums[i].is_infinity()) {
            sums[i] = terms[i];
        } else if (sums[i].x == terms[i].x) {
            sums[i] = (Point(sums[i]) += terms[i]).affine();
        } else {
            with_chord.push_back(i);
            inverse_runs.push_back(terms[i].x - sums[i].x);
        }
    }
    invert_all<F>(inverse_runs);
    for (size_t k = 0; k < with_chord.size(); ++k) {
        const size_t i = with_chord[k];
        sums[i] = sum_along(sums[i], (terms[i].y - sums[i].y) * inverse_runs[k], terms[i].x);
    }
}

template <class F>
std::vector<Affine<F>> multiply_each(std::span<const Affine<F>> points, const Fr& factor) {
    const std::vector<std::vector<int>> parts = split<F>(factor);
    // Table k has the odd multiples, times the radix to the power k.
    std::vector<std::vector<Points<F>>> tables{odd_multiples(points)};
    while (tables.size() < parts.size()) {
        std::vector<Points<F>> next = tables.back();
        for (Points<F>& multiples : next) std::ranges::transform(multiples, multiples.begin(), times_radix<F>);
        tables.push_back(std::move(next));
    }
    Points<F> products(points.size());
    Points<F> terms;
    for (size_t bit = std::ranges::max(parts, {}, std::ranges::size).size(); bit-- > 0;) {
        double_each(products);
        for (size_t k = 0; k < parts.size(); ++k) {
            const int digit = bit < parts[k].size() ? parts[k][bit] : 0;
            if (digit == 0) continue;
            terms = tables[k][static_cast<size_t>(std::abs(digit) / 2)];
            if (digit < 0) std::ranges::transform(terms, terms.begin(), std::negate());
            add_each<F>(products, terms);
        }
    }
    return products;
}

template void add_each(std::span<G1Affine>, std::span<const G1Affine>);
template void add_each(std::span<G2Affine>, std::span<const G2Affine>);
template std::vector<G1Affine> multiply_each(std::span<const G1Affine>, const Fr&);
template std::vector<G2Affine> multiply_each(std::span<const G2Affine>, const Fr&);

}  // namespace cuzk
