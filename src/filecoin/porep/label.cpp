#include "filecoin/porep/label.hpp"

#include "base/hash.hpp"

namespace cuzk::filecoin::porep {

Fr label(const Fr& replica_id, size_t layer, uint64_t node, std::span<const Fr> hashed_parents) {
    Sha256 hash;
    hash.update(to_bytes(replica_id));
    hash.update(big_endian(static_cast<uint32_t>(layer + 1)));
    hash.update(big_endian(node));
    hash.update(std::array<uint8_t, 20>{});  // Fills the block.
    for (const Fr& parent : hashed_parents) hash.update(to_bytes(parent));
    return truncated_scalar(hash.finish());
}

}  // namespace cuzk::filecoin::porep
