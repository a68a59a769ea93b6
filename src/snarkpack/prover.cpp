#include "snarkpack/prover.hpp"

#include "base/error.hpp"
#include "snarkpack/halves.hpp"

namespace cuzk::snarkpack {
namespace {

/// Returns the coefficients of X^shift·Π (1 + factors[j]·X^(2^j)).
std::vector<Fr> expand(std::span<const Fr> factors, size_t shift) {
    std::vector<Fr> coefficients(shift);
    coefficients.push_back(Fr::one());
    for (const Fr& factor : factors) {
        for (size_t i = shift, end = coefficients.size(); i < end; ++i)
            coefficients.push_back(factor * coefficients[i]);
    }
    return coefficients;
}

/// Commits to the polynomial's quotient by X - z, under each secret's powers.
template <class F>
Twice<Affine<F>> open(const Twice<std::vector<Affine<F>>>& powers, std::vector<Fr> polynomial, const Fr& z) {
    // Horner's rule leaves the remainder in the first coefficient, and the quotient in the others.
    for (size_t i = polynomial.size() - 1; i > 0; --i) polynomial[i - 1] += z * polynomial[i];
    const auto quotient = std::span<const Fr>(polynomial).subspan(1);
    const auto commit = [&](std::span<const Affine<F>> key) {
        return msm(key.first(quotient.size()), quotient).affine();
    };
    return {commit(powers[0]), commit(powers[1])};
}

/// Pads the proofs, takes their keys from the SRS, and leaves the weights empty.
Vectors initial_vectors(const Srs& srs, std::span<const groth16::Proof> proofs) {
    const size_t count = padded_count(proofs.size());
    invariant(!proofs.empty() && count <= srs.proofs(), "there are proofs, and the SRS serves that many");
    Vectors vectors;
    for (size_t i = 0; i < count; ++i) {
        const groth16::Proof& proof = proofs[std::min(i, proofs.size() - 1)];
        vectors.a.push_back(proof.a);
        vectors.b.push_back(proof.b);
        vectors.c.push_back(proof.c);
        for (size_t secret = 0; secret < 2; ++secret) {
            vectors.v[secret].push_back(srs.h[secret][i]);
            vectors.w[secret].push_back(srs.g[secret][count + i]);
        }
    }
    return vectors;
}

/// The inner pairings that the commitments are made of, before the vectors are weighted.
class KeyedProducts {
public:
    explicit KeyedProducts(const Vectors& vectors) {
        const auto& [a, c, w, b, v, s] = vectors;
        const std::vector all = split_products({{a, v[0]}, {a, v[1]}, {w[0], b}, {w[1], b}, {c, v[0]}, {c, v[1]}});
        av_ = {all[0], all[1]};
        wb_ = {all[2], all[3]};
        cv_ = {all[4], all[5]};
    }

    /// Returns the commitments of one part, in which the weights of w and b leave the factor `weight`.
    Commitments commitments(Gt SplitProduct::* part, const Fr& weight) const {
        const auto ab = [&](size_t secret) { return av_[secret].*part * (wb_[secret].*part).pow(weight); };
        return {{ab(0), ab(1)}, {cv_[0].*part, cv_[1].*part}};
    }

private:
    Twice<SplitProduct> av_, wb_, cv_;
};

}  // namespace

Aggregate aggregate(const Srs& srs, std::span<const groth16::Proof> proofs, const Bytes32& binding) {
    return argue(srs, begin_argument(srs, proofs, binding));
}

Argument begin_argument(const Srs& srs, std::span<const groth16::Proof> proofs, const Bytes32& binding) {
    Vectors vectors = initial_vectors(srs, proofs);
    const KeyedProducts keyed(vectors);
    const Commitments commitments = keyed.commitments(&SplitProduct::whole, Fr::one());
    const Transcript transcript(commitments, binding);
    DeferredWeights weights = defer_weights(vectors, transcript.r());
    const SplitProduct ab = split_products({{weights.weighted_a, vectors.b}}).front();

    const std::span<const G1Affine> c = vectors.c;
    const std::span<const Fr> s = vectors.s;
    const size_t half = s.size() / 2;
    // Weights that are half the length apart have the ratio s[half].
    const G1 upper_c = msm(c.last(half), s.first(half));
    const G1 lower_c = msm(c.first(half), s.last(half));
    const Fr over_ratio = s[half].inverse();
    const Claim claim{commitments, ab.whole, (over_ratio * lower_c + s[half] * upper_c).affine()};
    const Round first_round{
        {keyed.commitments(&SplitProduct::upper_g1, over_ratio), ab.upper_g1.pow(over_ratio), upper_c.affine()},
        {keyed.commitments(&SplitProduct::lower_g1, s[half]), ab.lower_g1.pow(s[half]), lower_c.affine()}};
    return {std::move(vectors), std::move(weights), transcript, claim, first_round};
}

Aggregate argue(const Srs& srs, Argument argument) {
    auto& [vectors, weights, transcript, claim, first_round] = argument;
    const auto& [a, c, w, b, v, s] = vectors;
    const size_t count = a.size();
    Aggregate result{};
    result.claim = claim;
    transcript.add(claim);
    while (a.size() > 1) {
        result.rounds.push_back(result.rounds.empty() ? first_round : round_of(vectors, weights));
        fold(vectors, weights, transcript.add(result.rounds.back()));
    }
    result.last = {a[0], b[0], c[0], {v[0][0], v[1][0]}, {w[0][0], w[1][0]}};

    const Fr z = transcript.finish(result.rounds.back(), result.last);
    result.v_openings = open(srs.h, expand(transcript.v_factors(), 0), z);
    result.w_openings = open(srs.g, expand(transcript.w_factors(), count), z);
    return result;
}

}  // namespace cuzk::snarkpack
