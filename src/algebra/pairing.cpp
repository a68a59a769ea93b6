#include "algebra/pairing.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace cuzk {
namespace {

template <size_t Count>
using Coordinates = std::array<blst_fp, Count>;

template <size_t Count>
std::string little_endian_bytes(const Coordinates<Count>& coordinates) {
    std::string bytes;
    for (const blst_fp& coordinate : coordinates) {
        std::array<uint8_t, sizeof(Fp)> limbs{};
        blst_lendian_from_fp(limbs.data(), &coordinate);
        bytes += as_text(limbs);
    }
    return bytes;
}

blst_fp12 divided(const blst_fp12& dividend, const blst_fp12& divisor) {
    blst_fp12 quotient;
    blst_fp12_inverse(&quotient, &divisor);
    blst_fp12_mul(&quotient, &quotient, &dividend);
    return quotient;
}

/// This many points share each inversion and each squaring, which are then a few percent of the work.
constexpr size_t points_per_piece = 128;

/// The line y = slope·x - offset, through points of G2.
struct Line {
    Fp2 slope, offset;
};

/// The multiples of some points of G2 that their Miller loops pass through. They move in step, to share inversions.
/// No denominator is zero for points of order r. Infinity stands still, and its lines mean nothing.
class Multiples {
public:
    explicit Multiples(std::span<const G2Affine> q) : q_(q), multiples_(q.begin(), q.end()), lines_(q.size()) {}

    /// Doubles each multiple, and returns the tangents.
    std::span<const Line> double_all() {
        const std::vector<Fp2> inverse_runs = inverses([&](size_t i) { return multiples_[i].y + multiples_[i].y; });
        for (size_t i = 0; i < q_.size(); ++i) {
            const Fp2 square = multiples_[i].x.squared();
            move_along(i, (square + square + square) * inverse_runs[i], multiples_[i].x);
        }
        return lines_;
    }

    /// Adds each point to its multiple, and returns the chords.
    std::span<const Line> add_all() {
        const std::vector<Fp2> inverse_runs = inverses([&](size_t i) { return multiples_[i].x - q_[i].x; });
        for (size_t i = 0; i < q_.size(); ++i) move_along(i, (multiples_[i].y - q_[i].y) * inverse_runs[i], q_[i].x);
        return lines_;
    }

private:
    std::vector<Fp2> inverses(const auto& denominator) const {
        std::vector<Fp2> values(q_.size());
        for (size_t i = 0; i < q_.size(); ++i) values[i] = q_[i].is_infinity() ? Fp2::one() : denominator(i);
        invert_all<Fp2>(values);
        return values;
    }

    /// Adds to multiple i the point at `other_x` on its line of this slope.
    void move_along(size_t i, const Fp2& slope, const Fp2& other_x) {
        G2Affine& point = multiples_[i];
        lines_[i] = {slope, slope * point.x - point.y};
        point.x = slope.squared() - point.x - other_x;
        point.y = lines_[i].offset - slope * point.x;
    }

    std::span<const G2Affine> q_;
    std::vector<G2Affine> multiples_;
    std::vector<Line> lines_;
};

/// A line's value at a point of G1, scaled to c0 + c2·w² + w³. The final exponentiation removes the scale.
struct LineValue {
    Fp2 c0, c2;
};

Fp2 scaled(const Fp2& value, const Fp& factor) {
    Fp2 product;
    for (size_t i = 0; i < 2; ++i) blst_fp_mul(&product.raw.fp[i], &value.raw.fp[i], &factor.raw);
    return product;
}

/// Multiplies two line values, with three products in Fp2.
blst_fp12 product_of(const LineValue& a, const LineValue& b) {
    static const Fp2 w_to_the_sixth = std::bit_cast<Fp2>(std::array{Fp::one(), Fp::one()});
    const Fp2 low = a.c0 * b.c0;
    const Fp2 high = a.c2 * b.c2;
    const Fp2 middle = (a.c0 + a.c2) * (b.c0 + b.c2) - low - high;
    const blst_fp6 even_powers{{(low + w_to_the_sixth).raw, middle.raw, high.raw}};
    const blst_fp6 odd_powers{{{}, (a.c0 + b.c0).raw, (a.c2 + b.c2).raw}};
    return {{even_powers, odd_powers}};
}

/// The Miller loops of some pairs, multiplied together as they run, so that each squaring serves all of them.
class SharedLoop {
public:
    SharedLoop(std::span<const G1Affine> p, std::span<const G2Affine> q) {
        std::vector<Fp> over_y;
        for (size_t i = 0; i < p.size(); ++i) {
            if (p[i].is_infinity() || q[i].is_infinity()) continue;
            pairs_.push_back({i, {}, {}});
            over_y.push_back(p[i].y);
        }
        invert_all<Fp>(over_y);
        for (size_t i = 0; i < pairs_.size(); ++i) {
            pairs_[i].over_y = over_y[i];
            pairs_[i].minus_x_over_y = -p[pairs_[i].index].x * over_y[i];
        }
    }

    void square() { blst_fp12_sqr(&product_, &product_); }

    /// Takes the lines two at a time, which is a fifth cheaper than one by one.
    void multiply_by(std::span<const Line> lines) {
        const auto value_at = [&](const Pair& pair) {
            const Line& line = lines[pair.index];
            return LineValue{scaled(line.offset, pair.over_y), scaled(line.slope, pair.minus_x_over_y)};
        };
        for (size_t i = 0; i + 1 < pairs_.size(); i += 2) {
            const blst_fp12 both = product_of(value_at(pairs_[i]), value_at(pairs_[i + 1]));
            blst_fp12_mul(&product_, &product_, &both);
        }
        if (pairs_.size() % 2 != 0) {
            const LineValue last = value_at(pairs_.back());
            const blst_fp6 sparse{{last.c0.raw, last.c2.raw, Fp2::one().raw}};
            blst_fp12_mul_by_xy00z0(&product_, &product_, &sparse);
        }
    }

    /// Inverts the product, since the curve's parameter is negative.
    Gt result() const { return Gt{product_}.inverse(); }

private:
    struct Pair {
        size_t index;
        Fp over_y, minus_x_over_y;
    };

    std::vector<Pair> pairs_;
    blst_fp12 product_ = *blst_fp12_one();
};

/// Runs loops that all have the points `q`, whose lines are computed once.
void run_loops(std::span<SharedLoop> loops, std::span<const G2Affine> q) {
    Multiples multiples(q);
    const auto multiply_by = [&](std::span<const Line> lines) {
        for (SharedLoop& loop : loops) loop.multiply_by(lines);
    };
    for (auto bit = std::bit_width(curve_parameter) - 1; bit-- > 0;) {
        for (SharedLoop& loop : loops) loop.square();
        multiply_by(multiples.double_all());
        if ((curve_parameter >> bit & 1) != 0) multiply_by(multiples.add_all());
    }
}

/// A vector of G1, and the product that its pairings go into.
struct Partner {
    std::span<const G1Affine> p;
    Gt* product;
};

/// Multiplies the Miller loops of `q` with each partner into that partner's product, which `mutex` guards.
void add_miller_loops(std::span<const G2Affine> q, std::span<const Partner> partners, std::mutex& mutex) {
    // Short vectors are cut finer, to keep the cores busy.
    const size_t grain = std::clamp(q.size() / thread_count(), points_per_piece / 4, points_per_piece);
    parallel_pieces(q.size(), grain, [&](size_t begin, size_t end) {
        const std::span piece = q.subspan(begin, end - begin);
        std::vector<SharedLoop> loops;
        loops.reserve(partners.size());
        for (const Partner& partner : partners) loops.emplace_back(partner.p.subspan(begin, piece.size()), piece);
        run_loops(loops, piece);
        const std::scoped_lock lock(mutex);
        for (size_t i = 0; i < partners.size(); ++i) *partners[i].product = *partners[i].product * loops[i].result();
    });
}

}  // namespace

Gt operator*(const Gt& a, const Gt& b) {
    Gt product;
    blst_fp12_mul(&product.raw, &a.raw, &b.raw);
    return product;
}

Gt Gt::inverse() const {
    Gt conjugate = *this;
    blst_fp12_conjugate(&conjugate.raw);
    return conjugate;
}

Gt Gt::pow(const Fr& exponent) const {
    const Bytes32 bits = to_bytes(exponent);
    Gt power;
    for (size_t bit = scalar_bits; bit-- > 0;) {
        blst_fp12_cyclotomic_sqr(&power.raw, &power.raw);
        if ((bits[bit / 8] >> bit % 8 & 1) != 0) power = power * *this;
    }
    return power;
}

std::string Gt::uncompressed() const { return little_endian_bytes(std::bit_cast<Coordinates<12>>(raw)); }

std::string Gt::compressed() const {
    blst_fp12 dividend{{raw.fp6[0], {}}};
    blst_fp& constant = dividend.fp6[0].fp2[0].fp[0];
    blst_fp_add(&constant, &constant, &Fp::one().raw);
    return little_endian_bytes(std::bit_cast<Coordinates<6>>(divided(dividend, {{raw.fp6[1], {}}}).fp6[0]));
}

std::optional<Gt> Gt::from_compressed(ByteView bytes) {
    if (bytes.size() != compressed_size) return std::nullopt;
    Coordinates<6> coordinates{};
    for (size_t i = 0; i < coordinates.size(); ++i) blst_fp_from_lendian(&coordinates[i], &bytes[i * sizeof(Fp)]);
    // blst has reduced any coordinate that was not below p.
    if (little_endian_bytes(coordinates) != as_text(bytes)) return std::nullopt;
    // With b for the compressed value, the element is (b + w) / (b - w).
    const blst_fp12 sum{{std::bit_cast<blst_fp6>(coordinates), blst_fp12_one()->fp6[0]}};
    blst_fp12 difference = sum;
    blst_fp12_conjugate(&difference);
    const Gt element{divided(sum, difference)};
    return blst_fp12_in_group(&element.raw) ? std::optional(element) : std::nullopt;
}

std::vector<Gt> pairing_products(const std::vector<std::vector<InnerPairing>>& lists) {
    // Until their final exponentiation, these hold Miller loops and are not in Gt.
    std::vector<Gt> products(lists.size());
    std::map<std::pair<const G2Affine*, size_t>, std::vector<Partner>> partners_of;
    for (size_t i = 0; i < lists.size(); ++i) {
        for (const auto& [p, q] : lists[i]) {
            invariant(p.size() == q.size(), "each point of G1 is paired with one of G2");
            partners_of[{q.data(), q.size()}].push_back({p, &products[i]});
        }
    }
    const std::vector groups(partners_of.begin(), partners_of.end());
    std::mutex mutex;
    parallel_for(groups.size(), 1, [&](size_t i) {
        const auto& [q, partners] = groups[i];
        add_miller_loops({q.first, q.second}, partners, mutex);
    });
    parallel_for(products.size(), 1, [&](size_t i) { blst_final_exp(&products[i].raw, &products[i].raw); });
    return products;
}

}  // namespace cuzk
