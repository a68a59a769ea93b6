// Packed bits, and sets of slots that can be counted into.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.hpp"

namespace cuzk::r1cs {

/// Bit i is bit i % 32 of word i / 32.
class BitVector {
public:
    static constexpr uint32_t word_bits = 32;

    BitVector() = default;
    explicit BitVector(size_t size) : words_(divide_up(size, word_bits)) {}

    bool operator[](size_t i) const { return (words_[i / word_bits] >> (i % word_bits) & 1) != 0; }
    void set(size_t i) { words_[i / word_bits] |= 1U << (i % word_bits); }
    void reset(size_t i) { words_[i / word_bits] &= ~(1U << (i % word_bits)); }
    /// Sets bit `offset` + i wherever `other` has bit i.
    void merge(size_t offset, const BitVector& other);
    /// Sets bit `offset` + i wherever flags[i], which is 0 or 1, is 1. Touches no word outside that range.
    void merge(size_t offset, std::span<const uint8_t> flags);

    std::span<const uint32_t> words() const { return words_; }

private:
    std::vector<uint32_t> words_;
};

/// A fixed set of slots. Keys hold a point for each member alone, so a member's point is found by its rank.
class Subset {
public:
    struct Word {
        uint32_t members;  ///< Of 32 slots.
        uint32_t before;   ///< Members in all earlier words.
    };

    Subset() : Subset(BitVector()) {}
    explicit Subset(const BitVector& members);

    size_t size() const { return words_.back().before; }
    bool contains(size_t slot) const { return (words_[slot / 32].members >> (slot % 32) & 1) != 0; }
    /// How many members lie below `slot`, which may be one past the last slot.
    size_t rank(size_t slot) const {
        const Word& word = words_[slot / 32];
        return word.before + static_cast<size_t>(std::popcount(word.members & ((1U << (slot % 32)) - 1)));
    }

    std::span<const Word> words() const { return std::span(words_).first(words_.size() - 1); }

private:
    std::vector<Word> words_;  // And an empty one at the end.
};

}  // namespace cuzk::r1cs
