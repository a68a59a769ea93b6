#include "engine/key_store.hpp"

namespace cuzk::engine {

bool StoredKey::has_copy() const {
    return std::ranges::any_of(copies, [](const Copy& copy) { return copy.key != nullptr; });
}

uint64_t StoredKey::host_bytes() const {
    uint64_t bytes = 0;
    for (const Reservation& reservation : memory) bytes += reservation.bytes();
    return bytes;
}

uint64_t StoredKey::card_bytes() const {
    uint64_t bytes = 0;
    for (const Copy& copy : copies) bytes += copy.footprint.card_bytes;
    return bytes;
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

bool KeyStore::any_leaving() const { return !std::ranges::all_of(keys_, &StoredKey::is_open); }

void KeyStore::memory_changed() {
    ++epoch_;
    for (const auto& key : keys_) {
        key->measurement.reset();
        for (StoredKey::Copy& copy : key->copies) copy.paused_until = {};
    }
}

}  // namespace cuzk::engine
