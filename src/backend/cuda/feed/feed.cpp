#include "backend/cuda/feed/feed.hpp"

#include "log/log.hpp"

namespace cuzk::cuda {
namespace {

/// A mapping must start at a multiple of the page size, which this is on every system.
constexpr uint64_t mapping_alignment = uint64_t{1} << 16;

struct Registry {
    /// No thread calls CUDA or a disk while it holds the mutex. Destroying a feed takes it.
    std::mutex mutex;
    std::vector<std::weak_ptr<Feed>> feeds;
    uint64_t claimed_file_bytes = 0;
    uint64_t copied_bytes = 0;
    uint64_t uses = 0;
};

/// Never destroyed, since a thread that is stuck on a disk may outlive `main`.
Registry& registry() {
    static Registry& instance = *new Registry;
    return instance;
}

std::vector<std::shared_ptr<Feed>> all_feeds() {
    std::vector<std::shared_ptr<Feed>> feeds;
    const std::scoped_lock lock(registry().mutex);
    for (const std::weak_ptr<Feed>& entry : registry().feeds) {
        if (std::shared_ptr<Feed> feed = entry.lock()) feeds.push_back(std::move(feed));
    }
    return feeds;
}

std::shared_ptr<const Pinned> pin_in_place(const Options& card, const groth16::Medium& medium, uint64_t start,
                                           size_t bytes) {
    if (medium.is_file() && card.handicaps.unpinned_files) throw OutOfHostMemory("diagnosis.pin_files is false");
    std::shared_ptr<const uint8_t> mapped = medium.map(start, bytes);
    if (!mapped) throw OutOfHostMemory("it cannot be mapped");
    return std::make_shared<const Pinned>(card.ordinal, std::move(mapped), bytes,
                                          medium.is_file() ? Access::read_only : Access::read_write);
}

std::shared_ptr<const Pinned> pin_a_copy(const Options& card, const groth16::Medium& medium, uint64_t start,
                                         size_t bytes) {
    LargeArray<uint8_t> copy(bytes);
    medium.read(start, copy.span());
    return pin_in_place(card, *groth16::memory_medium(std::move(copy)), 0, bytes);
}

}  // namespace

Feed::Feed(std::shared_ptr<const groth16::Medium> medium, uint64_t offset, uint64_t bytes, FeedPolicy policy)
    : medium_(std::move(medium)),
      begin_(offset),
      end_(offset + bytes),
      policy_(policy),
      windows_(divide_up(end_, window_bytes) - begin_ / window_bytes) {}

Feed::~Feed() {
    const std::scoped_lock lock(registry().mutex);
    registry().claimed_file_bytes -= claimed_file_bytes_;
    for (const Window& window : windows_) registry().copied_bytes -= window.copied_bytes;
    std::erase_if(registry().feeds, [](const std::weak_ptr<Feed>& entry) { return entry.expired(); });
}

std::shared_ptr<Feed> Feed::of(std::shared_ptr<const groth16::Medium> medium, uint64_t offset, uint64_t bytes,
                               FeedPolicy policy) {
    for (const std::shared_ptr<Feed>& feed : all_feeds()) {
        if (feed->medium_ == medium && feed->begin_ == offset && feed->end_ == offset + bytes) return feed;
    }
    std::shared_ptr<Feed> feed(new Feed(std::move(medium), offset, bytes, policy));
    const std::scoped_lock lock(registry().mutex);
    registry().feeds.push_back(feed);
    return feed;
}

void Feed::make_room(uint64_t limit, const Feed* favourite, const std::function<void()>& pause) {
    std::vector<std::shared_ptr<Feed>> feeds = all_feeds();
    std::unique_lock lock(registry().mutex);
    std::ranges::sort(feeds, {}, [&](const auto& feed) { return std::pair(feed.get() == favourite, feed->last_use_); });
    lock.unlock();

    const auto is_over_limit = [&](const Feed& next_to_go) {
        const std::scoped_lock again(registry().mutex);
        const bool is_for_favourite = favourite != nullptr && favourite != &next_to_go && favourite->medium_->is_file();
        const uint64_t missing = is_for_favourite ? favourite->end_ - favourite->window_start(favourite->begin_) -
                                                        favourite->claimed_file_bytes_
                                                  : 0;
        return registry().claimed_file_bytes + missing > limit;
    };
    for (const std::shared_ptr<Feed>& feed : feeds) {
        while (feed->medium_->is_file() && is_over_limit(*feed) && feed->unpin_one()) pause();
    }
}

void Feed::unpin_idle(const Card& card, const std::function<void()>& pause) {
    for (const std::shared_ptr<Feed>& feed : all_feeds()) {
        const auto is_idle = [&] {
            const std::scoped_lock lock(registry().mutex);
            if (feed->last_user_ != &card) return false;
            feed->cannot_pin_ = feed->pins_copies_ = false;  // The next use tries again.
            return feed->medium_->is_file() && !feed->policy_.kept_ready;
        };
        while (is_idle() && feed->unpin_one()) pause();
    }
}

uint64_t Feed::pinned_file_bytes() const {
    const std::scoped_lock lock(registry().mutex);
    return claimed_file_bytes_;
}

uint64_t Feed::all_copied_bytes() {
    const std::scoped_lock lock(registry().mutex);
    return registry().copied_bytes;
}

uint64_t Feed::window_start(uint64_t offset) const {
    return std::max(offset - offset % window_bytes, begin_ - begin_ % mapping_alignment);
}

uint64_t Feed::window_end(uint64_t offset) const {
    return std::min(offset - offset % window_bytes + window_bytes, end_);
}

std::shared_ptr<const Pinned> Feed::use_window(const Card& card, uint64_t offset) {
    const std::scoped_lock lock(registry().mutex);
    last_use_ = ++registry().uses;
    last_user_ = &card;
    return window_at(offset).pages;
}

void Feed::pin_window(const Options& card, uint64_t offset, uint64_t limit) {
    if (!claim(offset, limit)) return;
    const size_t bytes = window_end(offset) - window_start(offset);
    try {
        Window window = pinned_window(card, window_start(offset), bytes);
        const std::scoped_lock lock(registry().mutex);
        registry().copied_bytes += window.copied_bytes;
        window_at(offset) = std::move(window);
    } catch (const std::runtime_error& error) {  // If the card is lost, the task's next call will say so.
        std::unique_lock lock(registry().mutex);
        window_at(offset).is_claimed = false;
        count(-static_cast<int64_t>(bytes));
        cannot_pin_ = true;
        if (std::exchange(has_warned_, true)) return;
        lock.unlock();
        log::warning("a part of {} is not pinned, so the processor copies it to the card, which is slower: {}",
                     medium_->name(), error.what());
    }
}

Feed::Window Feed::pinned_window(const Options& card, uint64_t start, size_t bytes) {
    std::string cause;
    try {
        if (!pins_copies_) return {.pages = pin_in_place(card, *medium_, start, bytes), .is_claimed = true};
    } catch (const std::runtime_error& error) {
        if (!policy_.may_copy || !medium_->is_file()) throw;
        cause = error.what();
    }
    Window window{.pages = pin_a_copy(card, *medium_, start, bytes), .is_claimed = true, .copied_bytes = bytes};
    pins_copies_ = true;
    if (!has_logged_copies_.exchange(true))
        log::info("{} cannot be pinned, so cuzk pins a copy of its part H: {}", medium_->name(), cause);
    return window;
}

void Feed::note_stall(std::weak_ptr<const void> readers) {
    const std::scoped_lock lock(registry().mutex);
    stuck_readers_ = std::move(readers);
}

void Feed::require_no_stall() const {
    const std::scoped_lock lock(registry().mutex);
    if (!stuck_readers_.expired()) throw groth16::KeyStalled("the disk of " + medium_->name() + " does not answer");
}

bool Feed::claim(uint64_t offset, uint64_t limit) {
    const uint64_t bytes = window_end(offset) - window_start(offset);
    const std::scoped_lock lock(registry().mutex);
    if (cannot_pin_ || (medium_->is_file() && registry().claimed_file_bytes + bytes > limit)) return false;
    if (std::exchange(window_at(offset).is_claimed, true)) return false;
    count(static_cast<int64_t>(bytes));
    return true;
}

void Feed::count(int64_t bytes) {
    if (!medium_->is_file()) return;
    claimed_file_bytes_ += static_cast<uint64_t>(bytes);
    registry().claimed_file_bytes += static_cast<uint64_t>(bytes);
}

bool Feed::unpin_one() {
    std::shared_ptr<const Pinned>
        pages;  // Outlives the lock. A task that reads the window keeps it pinned until it ends.
    const std::scoped_lock lock(registry().mutex);
    const auto last =
        std::find_if(windows_.rbegin(), windows_.rend(), [](const Window& it) { return it.pages != nullptr; });
    if (last == windows_.rend()) return false;
    registry().copied_bytes -= last->copied_bytes;
    pages = std::exchange(*last, {}).pages;
    count(-static_cast<int64_t>(pages->size()));
    return true;
}

}  // namespace cuzk::cuda
