#include "snarkpack/relation.hpp"

#include <algorithm>

#include "algebra/domain.hpp"
#include "algebra/lockstep.hpp"
#include "base/parallel.hpp"

namespace cuzk::snarkpack {
namespace {

/// Pairs `count` elements of the vectors in G1, from `in_g1` on, with those of the rest from `in_rest` on.
struct Alignment {
    size_t in_g1, in_rest, count;

    InnerPairing operator()(std::span<const G1Affine> p, std::span<const G2Affine> q) const {
        return {p.subspan(in_g1, count), q.subspan(in_rest, count)};
    }
};

G1Affine weighted_sum(const Vectors& vectors, const Alignment& pair) {
    const std::span c = std::span(vectors.c).subspan(pair.in_g1, pair.count);
    return msm(c, std::span(vectors.s).subspan(pair.in_rest, pair.count)).affine();
}

/// Returns the claim for one alignment. Each product with b is raised to `weight`, which supplies the deferred weights.
Claim aligned_claim(const Vectors& vectors, std::span<const G1Affine> weighted_a, const Alignment& pair,
                    const Fr& weight) {
    const auto& [a, c, w, b, v, s] = vectors;
    std::vector<Gt> products = pairing_products({{pair(a, v[0])},
                                                 {pair(a, v[1])},
                                                 {pair(c, v[0])},
                                                 {pair(c, v[1])},
                                                 {pair(w[0], b)},
                                                 {pair(w[1], b)},
                                                 {pair(weighted_a, b)}});
    const std::span with_b = std::span(products).last(3);
    parallel_for(with_b.size(), 1, [&](size_t i) { with_b[i] = with_b[i].pow(weight); });
    const Commitments commitments{{products[0] * with_b[0], products[1] * with_b[1]}, {products[2], products[3]}};
    return {commitments, with_b.back(), weighted_sum(vectors, pair)};
}

/// Keeps `count` points, and sets point i to `compute(i)`, which may read that point and those from `count` on.
template <class F>
void recompute(std::vector<Affine<F>>& points, size_t count, const auto& compute) {
    constexpr size_t grain = 8;
    parallel_pieces(count, grain, [&](size_t begin, size_t end) {
        std::vector<Point<F>> results;
        results.reserve(end - begin);
        for (size_t i = begin; i < end; ++i) results.push_back(compute(i));
        make_affine<F>(results, std::span(points).subspan(begin, results.size()));
    });
    points.resize(count);
}

template <class F>
void fold_points(std::vector<Affine<F>>& points, const Fr& factor) {
    const size_t half = points.size() / 2;
    constexpr size_t shortest_piece = 64;  // Fewer points would not repay their inversions.
    if (half < shortest_piece) {
        recompute(points, half, [&](size_t i) { return Point(points[half + i]).times(factor) += points[i]; });
        return;
    }
    const size_t grain = std::clamp(half / thread_count(), shortest_piece, 4 * shortest_piece);
    parallel_pieces(half, grain, [&](size_t begin, size_t end) {
        const std::span all(points);
        add_each<F>(all.subspan(begin, end - begin), multiply_each<F>(all.subspan(half + begin, end - begin), factor));
    });
    points.resize(half);
}

}  // namespace

Claim claim_of(const Vectors& vectors) {
    const auto& [a, c, w, b, v, s] = vectors;
    const std::vector<Gt> products =
        pairing_products({{{a, v[0]}, {w[0], b}}, {{a, v[1]}, {w[1], b}}, {{c, v[0]}}, {{c, v[1]}}, {{a, b}}});
    return {{{products[0], products[1]}, {products[2], products[3]}}, products[4], msm<Fp>(c, s).affine()};
}

DeferredWeights defer_weights(Vectors& vectors, const Fr& r) {
    vectors.s = powers(r, vectors.a.size());
    DeferredWeights weights{r, vectors.a};
    recompute(weights.weighted_a, vectors.a.size(), [&](size_t i) { return G1(vectors.a[i]).times(vectors.s[i]); });
    return weights;
}

Round round_of(const Vectors& vectors, const DeferredWeights& weights) {
    const size_t half = vectors.a.size() / 2;
    const std::array<Alignment, 2> alignments = {{{half, 0, half}, {0, half, half}}};
    const Fr ratio = weights.r.pow(half);
    const std::array exponents = {ratio.inverse(), ratio};
    std::array<Claim, 2> claims;
    parallel_for(claims.size(), 1, [&](size_t i) {
        claims[i] = aligned_claim(vectors, weights.weighted_a, alignments[i], exponents[i]);
    });
    return {claims[0], claims[1]};
}

void fold(Vectors& vectors, DeferredWeights& weights, const Fr& y) {
    auto& [a, c, w, b, v, s] = vectors;
    const size_t half = s.size() / 2;
    const Fr x = y.inverse();
    const Fr weighted_y = y * weights.r.pow(half);
    const Fr weighted_x = weighted_y.inverse();
    const auto task = [](auto& points, const Fr& factor) {
        return std::function([&points, factor] { fold_points(points, factor); });
    };
    const std::array tasks = {
        task(v[0], y), task(v[1], y),          task(b, weighted_y),    task(a, x),
        task(c, x),    task(w[0], weighted_x), task(w[1], weighted_x), task(weights.weighted_a, weighted_x)};
    parallel_for(tasks.size(), 1, [&](size_t i) { tasks[i](); });
    for (size_t i = 0; i < half; ++i) s[i] += y * s[half + i];
    s.resize(half);
}

Claim folded(const Claim& claim, const Round& round, const Fr& y) {
    const auto products_in = [](auto& own) {
        auto& [ab, c] = own.commitments;
        return std::array{&ab.front(), &ab.back(), &c.front(), &c.back(), &own.ab};
    };
    const Fr x = y.inverse();
    Claim next = claim;
    const std::array products = products_in(next);
    parallel_for(products.size(), 1, [&](size_t i) {
        *products[i] = *products[i] * products_in(round.upper_g1)[i]->pow(x) * products_in(round.lower_g1)[i]->pow(y);
    });
    next.c = (G1(claim.c) + x * G1(round.upper_g1.c) + y * G1(round.lower_g1.c)).affine();
    return next;
}

std::vector<Fr> powers(const Fr& base, size_t count) {
    std::vector<Fr> values(count);
    fill_powers(values, Fr::one(), base);
    return values;
}

}  // namespace cuzk::snarkpack
