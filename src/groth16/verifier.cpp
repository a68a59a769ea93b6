#include "groth16/verifier.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace cuzk::groth16 {
namespace {

ByteView take(ByteView& bytes, size_t count) {
    const ByteView taken = bytes.first(count);
    bytes = bytes.subspan(count);
    return taken;
}

template <class F>
bool has_full_order(const Affine<F>& point) {
    return !point.is_infinity() && point.in_subgroup();
}

template <class F>
bool take_compressed(ByteView& bytes, Affine<F>& point) {
    point = Affine<F>::from_compressed(take(bytes, point.compressed_size)).value_or(Affine<F>());
    return has_full_order(point);
}

template <class F>
bool take_uncompressed(ByteView& bytes, Affine<F>& point) {
    point = Affine<F>::from_uncompressed(take(bytes, point.uncompressed_size)).value_or(Affine<F>());
    return !point.is_infinity();
}

}  // namespace

std::string Proof::encode() const {
    return std::string(as_text(a.compressed())).append(as_text(b.compressed())).append(as_text(c.compressed()));
}

std::optional<Proof> Proof::decode(ByteView bytes) {
    Proof proof;
    if (bytes.size() == size && take_compressed(bytes, proof.a) && take_compressed(bytes, proof.b) &&
        take_compressed(bytes, proof.c)) {
        return proof;
    }
    return std::nullopt;
}

std::string VerifyingKey::encode() const {
    std::string bytes;
    const auto put = [&](const auto&... points) { (bytes.append(as_text(points.uncompressed())), ...); };
    put(alpha_g1, beta_g1, beta_g2, gamma_g2, delta_g1, delta_g2);
    bytes += as_text(big_endian(static_cast<uint32_t>(inputs.size())));
    for (const G1Affine& point : inputs) put(point);
    return bytes;
}

VerifyingKey VerifyingKey::decode(ByteView bytes) {
    if (bytes.size() < encoded_size(1)) {
        throw InputError(fmt::format("{} bytes are too few for a verifying key", bytes.size()));
    }
    const size_t size = bytes.size();
    VerifyingKey key;
    const auto get = [&](auto&... points) {
        return ((take_uncompressed(bytes, points) && has_full_order(points)) && ...);
    };
    if (!get(key.alpha_g1, key.beta_g1, key.beta_g2, key.gamma_g2, key.delta_g1, key.delta_g2)) {
        throw InputError("it does not begin with the points of a verifying key");
    }
    const size_t count = from_big_endian<uint32_t>(take(bytes, 4));
    if (size != encoded_size(count)) {
        throw InputError(
            fmt::format("a verifying key of {} inputs has {} bytes, not {}", count, encoded_size(count), size));
    }
    key.inputs.resize(count);
    for (size_t i = 0; i < count; ++i) {
        if (!take_uncompressed(bytes, key.inputs[i])) {
            throw InputError(fmt::format("input point {} of the verifying key is not on the curve", i));
        }
    }
    return key;
}

bool verify(const VerifyingKey& key, const Proof& proof, std::span<const Fr> inputs) {
    if (inputs.size() + 1 != key.inputs.size()) return false;
    G1 statement = msm(std::span(key.inputs).subspan(1), inputs);
    statement += key.inputs[0];
    // e(A, B) = e(α, β)·e(statement, γ)·e(C, δ).
    const std::array<std::pair<G1Affine, G2Affine>, 4> pairs = {{{-proof.a, proof.b},
                                                                 {key.alpha_g1, key.beta_g2},
                                                                 {statement.affine(), key.gamma_g2},
                                                                 {proof.c, key.delta_g2}}};
    return pairings_cancel(pairs);
}

}  // namespace cuzk::groth16
