// A card's memory, counted against a limit.
#pragma once

#include <memory>
#include <mutex>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/device/staging.hpp"

namespace cuzk::cuda {

class Card;

/// The driver hands out memory in pieces of this size.
inline constexpr uint64_t granule = uint64_t{2} << 20;
constexpr uint64_t in_granules(uint64_t bytes) { return divide_up(bytes, granule) * granule; }

/// Returns `bytes - taken`, or 0 if that would be negative.
constexpr uint64_t less(uint64_t bytes, uint64_t taken) { return bytes - std::min(bytes, taken); }

/// Owns a block of memory on a card. The Card must outlive it. Freeing the block makes its card the current one.
class CardMemory {
public:
    std::byte* data() const { return memory_.get(); }
    size_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }

private:
    friend class Card;
    struct Free {
        Card* card;
        size_t bytes;
        void operator()(std::byte* memory) const;
    };

    std::unique_ptr<std::byte, Free> memory_{nullptr, Free{nullptr, 0}};
};

/// How much scratch memory a task takes: it needs `least` bytes, and gains nothing from more than `wanted`.
struct ScratchNeed {
    uint64_t least = 0;
    uint64_t wanted = 0;
};

/// Allocates a card's memory within its limit. Any thread may call it. A call that reaches the driver makes this card
/// the thread's current one.
class Card {
public:
    explicit Card(const Options& options);
    ~Card();

    /// Whether this process has just one Card.
    static bool is_the_only_one();

    const CardProperties& properties() const { return properties_; }
    int ordinal() const { return options_.ordinal; }
    const Options& options() const { return options_; }
    const Handicaps& handicaps() const { return options_.handicaps; }
    const std::shared_ptr<StagingPool>& staging() const { return staging_; }
    groth16::DeviceStatus status() const;

    /// Returns how many bytes could be allocated if the card held nothing but its context.
    uint64_t capacity() const;
    /// Returns how many bytes could be allocated now if the shared scratch memory were given up.
    uint64_t room() const;
    /// Throws OutOfCardMemory, with the figures, unless `room` is `bytes` or more.
    void require_room(uint64_t bytes) const;

    /// Allocates a block, and gives up idle memory if it needs the room. Throws OutOfCardMemory.
    CardMemory allocate(uint64_t bytes);

    /// Keeps a part of a key until its room is needed, or notes that the part is used again. The card drops no part
    /// while anyone else shares it.
    void keep(std::shared_ptr<const CardMemory> part);
    void forget(const std::shared_ptr<const CardMemory>& part);
    /// Returns the size of the parts that the card could drop now.
    uint64_t droppable() const;
    /// Drops the parts that were used longest ago, until `room` is `bytes` or none is left to drop.
    void make_room(uint64_t bytes);

    /// Lends a task the one block of scratch memory that tasks take turns with, until the pointer is gone. The card
    /// keeps the block until `trim`. The block grows when it can, but leaves room for an urgent key.
    std::shared_ptr<const CardMemory> borrow_scratch(const ScratchNeed& need);
    /// Frees the idle scratch memory, and restarts the count of peak memory.
    void trim();

private:
    friend class CardMemory;
    /// Returns how many bytes could be allocated now without giving anything up.
    uint64_t unused() const;
    void return_scratch(CardMemory scratch);

    Options options_;
    CardProperties properties_;
    std::shared_ptr<StagingPool> staging_ = std::make_shared<StagingPool>(options_.ordinal);
    mutable std::recursive_mutex mutex_;  // Guards all below. Freeing takes it too, hence recursive.
    uint64_t held_;
    uint64_t peak_;
    uint64_t lent_ = 0;
    CardMemory idle_scratch_;
    std::vector<std::shared_ptr<const CardMemory>> parts_;  // The one that was used longest ago comes first.
};

}  // namespace cuzk::cuda
