#pragma once

#include "base/bytes.hpp"

namespace cuzk::filecoin::porep {

/// The ChaCha key stream of RFC 8439, read at any offset. Written out because the parent graph needs 8 rounds, which
/// OpenSSL does not offer.
class ChaCha {
public:
    /// `nonce` has up to 12 bytes, and is filled up with zeros.
    ChaCha(unsigned rounds, const Bytes32& key, std::string_view nonce);

    /// Bytes [index·N, (index + 1)·N) of the stream.
    template <size_t N>
        requires(64 % N == 0)
    std::array<uint8_t, N> item(uint32_t index) const {
        const std::array<uint8_t, 64> bytes = block(static_cast<uint32_t>(index * N / 64));
        return std::bit_cast<std::array<std::array<uint8_t, N>, 64 / N>>(bytes)[index % (64 / N)];
    }

private:
    std::array<uint8_t, 64> block(uint32_t counter) const;

    unsigned rounds_;
    std::array<uint32_t, 16> state_{};
};

}  // namespace cuzk::filecoin::porep
