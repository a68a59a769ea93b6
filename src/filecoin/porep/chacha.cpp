#include "filecoin/porep/chacha.hpp"

namespace cuzk::filecoin::porep {

ChaCha::ChaCha(unsigned rounds, const Bytes32& key, std::string_view nonce) : rounds_(rounds) {
    std::array<uint8_t, 64> bytes{};
    std::ranges::copy(as_bytes("expand 32-byte k"), bytes.begin());
    std::ranges::copy(key, bytes.begin() + 16);
    std::ranges::copy(as_bytes(nonce.substr(0, 12)), bytes.begin() + 52);
    state_ = std::bit_cast<decltype(state_)>(bytes);
}

std::array<uint8_t, 64> ChaCha::block(uint32_t counter) const {
    std::array<uint32_t, 16> start = state_;
    start[12] = counter;
    std::array<uint32_t, 16> x = start;
    for (unsigned round = 0; round < rounds_; ++round) {
        const unsigned slant = round % 2;  // Columns, then diagonals.
        for (unsigned column = 0; column < 4; ++column) {
            const auto word = [&](unsigned row) -> uint32_t& { return x[4 * row + (column + slant * row) % 4]; };
            for (const auto& [first, second] : {std::pair(16, 12), std::pair(8, 7)}) {
                word(3) = std::rotl(word(3) ^ (word(0) += word(1)), first);
                word(1) = std::rotl(word(1) ^ (word(2) += word(3)), second);
            }
        }
    }
    for (size_t i = 0; i < x.size(); ++i) x[i] += start[i];
    return std::bit_cast<std::array<uint8_t, 64>>(x);
}

}  // namespace cuzk::filecoin::porep
