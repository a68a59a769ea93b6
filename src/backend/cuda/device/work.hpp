#pragma once

#include <deque>
#include <set>

#include "backend/cuda/device/arena.hpp"
#include "backend/cuda/device/card.hpp"

namespace cuzk::cuda {

/// One task on a card: its streams, its slices and its spans. Destroying it waits for all that it queued.
class Work {
public:
    Work(const Card& card, const groth16::Task& task);

    const Card& card() const { return card_; }
    const groth16::Task& task() const { return task_; }
    Stream& stream() { return compute_; }
    /// Returns a second stream, for copies that overlap the kernels of `stream()`.
    Stream& uploads() { return uploads_; }

    template <class Kernel>
    void launch(size_t count, const Kernel& kernel) {
        cuda::launch(compute_, count, kernel);
    }

    /// Returns how many threads of a kernel fill the card exactly once.
    template <class Kernel>
    uint32_t wave() const {
        return card_.properties().multiprocessors * Launcher<Kernel>::resident_threads();
    }
    uint32_t multiprocessors() const { return card_.properties().multiprocessors; }

    /// Queues a copy of host values to memory taken from the arena, where they have the layout of `T`.
    template <class T, class Host>
        requires(sizeof(T) == sizeof(Host))
    T* upload(Arena& arena, std::span<const Host> values) {
        T* copy = arena.take<T>(values.size());
        compute_.copy(copy, values.data(), values.size_bytes());
        return copy;
    }

    /// Pins host memory until the work ends, if it is large enough for its copies to gain from that. The memory must
    /// outlive the work, and no other work may pin it meanwhile.
    void pin_for_uploads(std::span<const std::byte> memory);

    /// Keeps pages pinned until the work ends.
    void keep(std::shared_ptr<const Pinned> pages) { pinned_.insert(std::move(pages)); }
    /// Makes later uploads wait for the kernels that are queued so far.
    void hold_uploads();

    /// Lets what `aside` adds to its stream run beside the kernels that `main` launches, which get the card first.
    /// Both come after all earlier kernels, and before all later ones.
    void side_by_side(const std::function<void()>& main, const std::function<void(Stream&)>& aside);

    /// Copies from the card to the host once the queued kernels have run, and waits for the copy.
    void download(void* to, const void* from, size_t bytes);

    /// Ends the current slice and the current span, if any, and begins a new span. The card's own clock times it.
    void begin(std::string name, std::string detail = {});
    /// Calls `queue` within a span of this name, and then begins the current span again.
    void interrupt(std::string name, const std::function<void()>& queue);
    /// Calls `queue`, and times the work that it adds to `stream` as a span of its own. The current span goes on.
    void time(Stream& stream, std::string name, const std::function<void()>& queue);
    /// Begins such a span, and returns the event that ends it. The caller must record that on the same stream.
    Event& time_from_now(Stream& stream, std::string name);
    /// Lets the task's owner cancel it, or run an urgent task.
    void pause();
    /// Ends a slice. It waits for the slice before, then pauses the task while this one runs. So the card never waits
    /// for the host, and never has more than two slices queued.
    void end_slice();
    /// Waits for all work, and adds its spans to the task's timeline.
    void finish();

private:
    /// Selects the card before the members after it are made, since streams and events belong to the current card.
    struct MakeCurrent {
        explicit MakeCurrent(int ordinal) { use_card(ordinal); }
    };

    struct Mark {
        std::string name, detail;
        Event event;
    };

    struct Interval {
        std::string name;
        bool is_upload = false;
        Event start, end;
    };

    const Card& card_;
    const groth16::Task& task_;
    MakeCurrent current_;
    std::set<std::shared_ptr<const Pinned>> pinned_;  // Unpinned once the streams have finished.
    Stream compute_, uploads_;
    std::array<Event, 2> slice_ends_;
    size_t slices_ = 0;
    std::deque<Mark> marks_;
    std::deque<Interval> intervals_;
    std::optional<trace::ProfilerRange> range_;
};

}  // namespace cuzk::cuda
