// Host memory as a cache of keys. The kernel's page cache holds what it can of a key's file. On top of that, the
// windows that pay most are mapped and pinned, so that they cross to a card with no copy on the host. Where a file
// cannot be pinned, copies of those windows are.
#pragma once

#include <atomic>

#include "backend/cuda/device/card.hpp"

namespace cuzk::cuda {

/// Says when a feed may keep pinned pages, and when it may copy them.
struct FeedPolicy {
    /// `Feed::unpin_idle` leaves the feed alone.
    bool kept_ready = false;
    /// Where the file's own pages cannot be pinned, the feed pins copies of them.
    bool may_copy = false;
};

/// A range of a medium that cards read again and again, and its windows that are pinned. All cards of the process share
/// one Feed for each range. Any thread may call it.
class Feed {
public:
    /// Windows end at multiples of this. The driver serves no other thread while it pins one, for about a millisecond.
    static constexpr uint64_t window_bytes = uint64_t{32} << 20;

    /// Returns the process's feed of this range.
    static std::shared_ptr<Feed> of(std::shared_ptr<const groth16::Medium> medium, uint64_t offset, uint64_t bytes,
                                    FeedPolicy policy = {});

    /// Unpins the files' windows that were used longest ago, until `favourite` could be pinned whole within the limit.
    /// The favourite may be null, and loses windows only if it exceeds the limit alone.
    static void make_room(uint64_t limit, const Feed* favourite, const std::function<void()>& pause);
    /// Unpins the files that this card was the last to read.
    static void unpin_idle(const Card& card, const std::function<void()>& pause);

    /// Returns the size of the copies that all feeds have pinned in place of a file's pages.
    static uint64_t all_copied_bytes();

    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;
    ~Feed();

    const groth16::Medium& medium() const { return *medium_; }
    /// Returns how much is pinned, if the medium is a file.
    uint64_t pinned_file_bytes() const;

    // These take any offset within a window.
    uint64_t window_start(uint64_t offset) const;
    uint64_t window_end(uint64_t offset) const;
    /// Returns the window's pages if they are pinned, and notes that the card uses this feed.
    std::shared_ptr<const Pinned> use_window(const Card& card, uint64_t offset);
    /// Pins the window, unless it is a file's and the process would then have more than `limit` bytes of files pinned.
    /// It may wait for the disk. If pinning fails, the feed logs a warning and stops trying.
    void pin_window(const Options& card, uint64_t offset, uint64_t limit);

    /// Notes that threads are stuck in reads of the medium for as long as `readers` lives.
    void note_stall(std::weak_ptr<const void> readers);
    /// Throws KeyStalled while such threads are stuck.
    void require_no_stall() const;

private:
    struct Window {
        std::shared_ptr<const Pinned> pages;
        bool is_claimed = false;    ///< The window is pinned, or a thread is pinning it.
        uint64_t copied_bytes = 0;  ///< Zero if the pages are the medium's own.
    };

    Feed(std::shared_ptr<const groth16::Medium> medium, uint64_t offset, uint64_t bytes, FeedPolicy policy);
    Window& window_at(uint64_t offset) { return windows_.at(offset / window_bytes - begin_ / window_bytes); }
    bool claim(uint64_t offset, uint64_t limit);
    Window pinned_window(const Options& card, uint64_t start, size_t bytes);
    void count(int64_t bytes);
    /// Unpins the last window that is pinned. Returns false if there is none.
    bool unpin_one();

    const std::shared_ptr<const groth16::Medium> medium_;
    const uint64_t begin_, end_;
    const FeedPolicy policy_;
    std::atomic<bool> pins_copies_ = false;  // The file's own pages could not be pinned.
    std::atomic<bool> has_logged_copies_ = false;

    // One mutex guards these members of all feeds.
    std::vector<Window> windows_;
    uint64_t claimed_file_bytes_ = 0;
    uint64_t last_use_ = 0;
    const Card* last_user_ = nullptr;
    bool cannot_pin_ = false;
    bool has_warned_ = false;
    std::weak_ptr<const void> stuck_readers_;
};

}  // namespace cuzk::cuda
