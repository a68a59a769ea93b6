// The groups G1 and G2 of BLS12-381, their encodings, and the pairing.
#pragma once

#include <utility>

#include "algebra/field.hpp"

namespace cuzk {

/// The absolute value of the curve's parameter, which is negative. Scalars are below its fourth power.
inline constexpr uint64_t curve_parameter = 0xd201000000010000;

/// A point as keys store it. (0, 0), the default, stands for infinity.
template <class F>
struct Affine {
    F x, y;

    static constexpr size_t compressed_size = sizeof(F);
    static constexpr size_t uncompressed_size = 2 * sizeof(F);

    bool is_infinity() const { return x.is_zero() && y.is_zero(); }
    Affine operator-() const { return {x, -y}; }
    friend bool operator==(const Affine&, const Affine&) = default;

    /// Whether it has order r. Costs about as much as a scalar multiplication.
    bool in_subgroup() const;

    // The big-endian encodings of Zcash. Decoding checks flags, ranges and the curve equation, not the subgroup.
    std::array<uint8_t, compressed_size> compressed() const;
    std::array<uint8_t, uncompressed_size> uncompressed() const;
    static std::optional<Affine> from_compressed(ByteView bytes);
    static std::optional<Affine> from_uncompressed(ByteView bytes);
};

/// A point (x/z², y/z³), for arithmetic. The default is infinity; every operation takes any points.
template <class F>
struct Point {
    F x, y, z;

    Point() = default;
    Point(const F& x_value, const F& y_value, const F& z_value) : x(x_value), y(y_value), z(z_value) {}
    explicit Point(const Affine<F>& point);
    static Point generator();

    Affine<F> affine() const;
    Point doubled() const;
    Point operator-() const { return {x, -y, z}; }
    Point& operator+=(const Point& other);
    Point& operator+=(const Affine<F>& other);
    Point times(const Fr& scalar) const;
    bool operator==(const Point& other) const;

    friend Point operator+(Point a, const Point& b) { return a += b; }
    friend Point operator*(const Fr& scalar, const Point& point) { return point.times(scalar); }
};

using G1 = Point<Fp>;
using G2 = Point<Fp2>;
using G1Affine = Affine<Fp>;
using G2Affine = Affine<Fp2>;

/// For seven products each, and one inversion in all.
template <class F>
void make_affine(std::span<const Point<F>> points, std::span<Affine<F>> affine);

/// Σ scalars[i]·points[i], on all cores.
template <class F>
Point<F> msm(std::span<const Affine<F>> points, std::span<const Fr> scalars);

/// The sum of the points, for about six products each.
template <class F>
Point<F> sum(std::span<const Affine<F>* const> points);

/// Whether the product of the pairings e(P, Q) is one.
bool pairings_cancel(std::span<const std::pair<G1Affine, G2Affine>> pairs);

}  // namespace cuzk
