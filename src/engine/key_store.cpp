#include "engine/key_store.hpp"

#include "base/error.hpp"

namespace cuzk::engine {

void StoredKey::enter(Phase next) {
    const bool advances = static_cast<int>(next) == static_cast<int>(phase_) + 1;
    const bool is_tried_again = phase_ == Phase::opening && next == Phase::compiled;
    invariant(advances || is_tried_again || (next == Phase::closing && !is_leaving()),
              "a key goes through its phases in order");
    phase_ = next;
}

groth16::Footprint StoredKey::footprint() const {
    groth16::Footprint total;
    for (const Copy& copy : copies) {
        const groth16::Footprint own = copy.key ? copy.key->footprint() : groth16::Footprint{};
        total = {.card_bytes = total.card_bytes + own.card_bytes,
                 .streamed_h = std::max(total.streamed_h, own.streamed_h),
                 .streamed_rest = std::max(total.streamed_rest, own.streamed_rest),
                 .pinned_bytes = std::max(total.pinned_bytes, own.pinned_bytes),
                 .is_in_memory = total.is_in_memory || own.is_in_memory};
    }
    return total;
}

StoredKey* KeyStore::find(filecoin::CircuitId id) const {
    const auto found = std::ranges::find(keys_, id, &StoredKey::id);
    return found == keys_.end() ? nullptr : found->get();
}

StoredKey& KeyStore::find_or_add(filecoin::CircuitId id) {
    StoredKey* key = find(id);
    return key != nullptr ? *key : *keys_.emplace_back(std::make_shared<StoredKey>(id, devices_));
}

void KeyStore::erase(const StoredKey& key) {
    std::erase_if(keys_, [&](const auto& stored) { return stored.get() == &key; });
}

std::vector<StoredKey*> KeyStore::all() const {
    std::vector<StoredKey*> keys;
    keys.reserve(keys_.size());
    for (const auto& key : keys_) keys.push_back(key.get());
    std::ranges::stable_sort(keys, {}, &StoredKey::last_used);
    return keys;
}

}  // namespace cuzk::engine
