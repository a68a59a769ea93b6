#include "backend/cuda/feed/upload.hpp"

#include <condition_variable>

#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

/// How often the card's thread pauses while it waits for readers.
constexpr std::chrono::milliseconds poll_interval{5};
/// How long an upload that is stopped waits for the reads that have begun.
constexpr std::chrono::milliseconds wait_for_readers{50};

}  // namespace

/// What the readers of one upload share. It may outlive the upload, but once stopped it leaves the work alone.
class Upload::Reading {
public:
    Reading(Work& work, std::shared_ptr<Feed> feed, const Order& order, Event& done)
        : card_(work.card().options()),
          staging_(work.card().staging()),
          feed_(std::move(feed)),
          order_(order),
          stream_(work.uploads()),
          done_(done) {}

    /// Adds a range that lies within one window. Call it before any reader starts.
    void add(uint64_t begin, uint64_t end) {
        for (; begin < end; begin += tuning::read_run_bytes)
            runs_.push_back({begin, std::min(end, begin + tuning::read_run_bytes)});
    }
    size_t runs() const { return runs_.size(); }

    /// The life of one reader.
    void serve() {
        try {
            use_card(card_.ordinal);
            staging_->lend([&](Staging& staging) {
                while (const std::optional<Run> run = next_run()) copy(*run, staging);
            });
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            if (!error_) error_ = std::current_exception();
            is_stopped_ = true;
        }
        const std::scoped_lock lock(mutex_);
        ++readers_gone_;
        changed_.notify_all();
    }

    /// Waits a short while. Returns nothing if all copies are queued, or else a number that grows as the readers work.
    std::optional<size_t> poll() {
        std::unique_lock lock(mutex_);
        const auto is_over = [&] { return error_ || runs_done_ == runs_.size(); };
        if (!changed_.wait_for(lock, poll_interval, is_over)) return buffers_sent_ + runs_done_;
        if (error_) std::rethrow_exception(error_);
        return std::nullopt;
    }

    /// Returns whether all readers have ended soon after.
    bool stop(size_t readers) {
        std::unique_lock lock(mutex_);
        is_stopped_ = true;
        return changed_.wait_for(lock, wait_for_readers, [&] { return readers_gone_ == readers; });
    }

private:
    /// What one reader takes at a time.
    struct Run {
        uint64_t begin, end;
    };

    std::optional<Run> next_run() {
        const std::scoped_lock lock(mutex_);
        if (is_stopped_ || runs_taken_ == runs_.size()) return std::nullopt;
        return runs_[runs_taken_++];
    }

    void copy(const Run& run, Staging& staging) {
        for (uint64_t offset = run.begin; offset < run.end; offset += Staging::buffer_bytes) {
            feed_->medium().read(offset, staging.next_buffer(std::min(Staging::buffer_bytes, run.end - offset)));
            const std::scoped_lock lock(mutex_);
            if (is_stopped_) return;
            staging.send(stream_, order_.to + (offset - order_.offset));
            ++buffers_sent_;
        }
        // The window has just been read, so pinning it keeps the driver from waiting for the disk.
        if (!card_.handicaps.unpinned && run.end == feed_->window_end(run.begin))
            feed_->pin_window(card_, run.begin, order_.pin_limit);

        const std::scoped_lock lock(mutex_);
        if (is_stopped_) return;
        if (runs_done_ + 1 == runs_.size()) stream_.record(done_);
        if (++runs_done_ == runs_.size()) changed_.notify_all();
    }

    const Options card_;
    const std::shared_ptr<StagingPool> staging_;
    const std::shared_ptr<Feed> feed_;
    const Order order_;
    std::vector<Run> runs_;

    std::mutex mutex_;  // Guards all below.
    std::condition_variable changed_;
    Stream& stream_;
    Event& done_;
    bool is_stopped_ = false;
    size_t runs_taken_ = 0;
    size_t runs_done_ = 0;
    size_t buffers_sent_ = 0;
    size_t readers_gone_ = 0;
    std::exception_ptr error_;
};

Upload::Upload(Work& work, std::shared_ptr<Feed> feed, const Order& order, Event& done)
    : work_(work), feed_(std::move(feed)), done_(done) {
    for (uint64_t offset = order.offset, end = offset + order.bytes; offset < end;) {
        const uint64_t next = std::min(end, feed_->window_end(offset));
        if (const std::shared_ptr<const Pinned> window = feed_->use_window(work.card(), offset)) {
            work.keep(window);
            work.uploads().copy(order.to + (offset - order.offset),
                                window->data() + (offset - feed_->window_start(offset)), next - offset);
        } else {
            if (!reading_) reading_ = std::make_shared<Reading>(work, feed_, order, done);
            reading_->add(offset, next);
        }
        offset = next;
    }
    if (!reading_) work.uploads().record(done);
    try {
        while (reading_ && readers_.size() < std::min(reading_->runs(), tuning::readers))
            readers_.emplace_back([reading = reading_] { reading->serve(); });
    } catch (const std::system_error& error) {
        if (readers_.empty()) throw OutOfHostMemory(std::string("no thread can read the key: ") + error.what());
    }
}

Upload::~Upload() {
    if (!reading_) return;
    const bool have_ended = reading_->stop(readers_.size());
    for (std::thread& reader : readers_) have_ended ? reader.join() : reader.detach();
}

void Upload::await() {
    size_t progress = 0;
    std::chrono::milliseconds silence{};
    while (const std::optional<size_t> now = reading_ ? reading_->poll() : std::nullopt) {
        silence = std::exchange(progress, *now) == *now ? silence + poll_interval : std::chrono::milliseconds{};
        if (silence > work_.task().disk_patience) {
            feed_->note_stall(reading_);
            feed_->require_no_stall();
        }
        work_.pause();
    }
    work_.stream().follow(done_);
}

Table::Table(LargeArray<uint8_t> bytes)
    : size_(bytes.size()), feed_(Feed::of(groth16::memory_medium(std::move(bytes)), 0, size_)) {}

const std::byte* Table::fetch(Work& work, Arena& arena) const {
    auto* copy = arena.take<std::byte>(size_);
    Event done;
    work.hold_uploads();
    Upload(work, feed_, {0, size_, copy}, done).await();
    return copy;
}

}  // namespace cuzk::cuda
