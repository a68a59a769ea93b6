#include "algebra/field.hpp"

#include "base/hash.hpp"

namespace cuzk {

Bytes32 to_bytes(const Fr& value) {
    std::array<uint64_t, 4> limbs{};
    blst_uint64_from_fr(limbs.data(), &value.raw);
    return std::bit_cast<Bytes32>(limbs);
}

std::optional<Fr> scalar_from_bytes(ByteView bytes) {
    blst_scalar integer{};
    if (bytes.size() != sizeof integer) return std::nullopt;
    std::memcpy(&integer, bytes.data(), sizeof integer);
    if (!blst_scalar_fr_check(&integer)) return std::nullopt;
    Fr value;
    blst_fr_from_scalar(&value.raw, &integer);
    return value;
}

Fr truncated_scalar(Bytes32 digest) {
    digest.back() &= 0x3f;
    Fr value;
    blst_fr_from_uint64(&value.raw, std::bit_cast<std::array<uint64_t, 4>>(digest).data());
    return value;
}

Fr random_scalar() {
    while (true) {
        Bytes32 bytes = random_bytes();
        bytes.back() &= 0x7f;
        if (const auto value = scalar_from_bytes(bytes); value && !value->is_zero()) return *value;
    }
}

}  // namespace cuzk
