#pragma once

#include "backend/cuda/feed/read_ahead.hpp"
#include "backend/cuda/pass_map.hpp"

namespace cuzk::cuda {

/// Keeps a key's points as close to one card as pays: on the card, pinned on the host, or only in their files. It
/// decides anew for each task.
class KeyParts {
public:
    /// The card memory that one task uses. It must outlive the task's work.
    class Lease {
    public:
        Arena scratch() const;
        /// Returns where a part lies on the card, with the points of bits first, or null if the part is streamed.
        const std::byte* resident(Part part) const { return parts_[part] ? parts_[part]->data() : nullptr; }

    private:
        friend class KeyParts;
        PerPart<std::shared_ptr<const CardMemory>> parts_;
        PerPart<bool> is_unfilled_;
        std::shared_ptr<const CardMemory> scratch_;
    };

    KeyParts(Card& card, const groth16::KeyPoints& points, const groth16::Placement& placement);
    KeyParts(const KeyParts&) = delete;
    KeyParts& operator=(const KeyParts&) = delete;
    ~KeyParts();

    /// Any thread may call it.
    groth16::Footprint footprint() const;

    /// Makes room on the card and the host, and takes the memory for a task. Throws OutOfCardMemory and KeyStalled.
    Lease lease(const groth16::Task& task);
    /// Reads the parts that have just been given a place on the card.
    void fill(Work& work, Lease& lease);
    /// Reads the streamed parts once, as far as the host can keep them.
    void warm(Work& work, const Lease& lease) const;

    /// Starts to read the pass ahead as the task asks, unless that has begun already or H needs the disk.
    void read_ahead(const groth16::Task& task, const Lease& lease);
    void stop_reading_ahead();

    const PartFeeds& feeds() const { return feeds_; }
    /// Returns how many bytes the process may have pinned while the task reads this part.
    static uint64_t pin_limit(const groth16::Task& task, Part part);

private:
    void lease_for_urgent_task(Lease& lease);
    void lease_from_cache(Lease& lease, const groth16::Task& task);
    void allocate(Lease& lease, const PerPart<bool>& resident);
    /// Reads a part into card memory, or only checks it if that is null.
    void read(Work& work, Arena arena, Part part, std::byte* memory, uint64_t pin_limit) const;

    Card& card_;
    const r1cs::Circuit& circuit_;
    const bool is_urgent_;
    const KeySizes sizes_;
    PartFeeds feeds_;

    mutable std::mutex mutex_;                           // Guards all below against `footprint`.
    PerPart<std::weak_ptr<const CardMemory>> resident_;  // The card owns them, and may drop them between tasks.
    Lease own_;                                          // What an urgent key keeps for good.
    std::optional<ReadAhead> ahead_;
    unsigned ahead_from_ = 0;  // The section at which `ahead_` began.
};

}  // namespace cuzk::cuda
