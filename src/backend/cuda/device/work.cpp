#include "backend/cuda/device/work.hpp"

#include <fmt/format.h>

#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {

Work::Work(const Card& card, const groth16::Task& task) : card_(card), task_(task), current_(card.ordinal()) {}

void Work::pin_for_uploads(std::span<const std::byte> memory) try {
    if (memory.size() < tuning::fewest_bytes_to_pin || card_.handicaps().unpinned) return;
    if (!Card::is_the_only_one())
        return;  // Unpinning waits for running kernels, perhaps for those of the other cards too.
    const std::shared_ptr<const uint8_t> unowned(std::shared_ptr<void>(),
                                                 reinterpret_cast<const uint8_t*>(memory.data()));
    keep(std::make_shared<Pinned>(card_.ordinal(), unowned, memory.size(), Access::read_write));
} catch (const DeviceLost&) {
    throw;
} catch (const std::runtime_error&) {
    return;  // The copies are then slower, but right.
}

void Work::hold_uploads() {
    Event queued;
    compute_.record(queued);
    uploads_.follow(queued);
}

void Work::side_by_side(const std::function<void()>& main, const std::function<void(Stream&)>& aside) {
    Event end;
    hold_uploads();
    main();
    aside(uploads_);
    uploads_.record(end);
    compute_.follow(end);
}

void Work::download(void* to, const void* from, size_t bytes) {
    compute_.finish();  // Sleeps, where the copy would spin.
    compute_.copy(to, from, bytes);
    compute_.finish();
}

void Work::begin(std::string name, std::string detail) {
    end_slice();
    range_.emplace(name);
    Mark& mark = marks_.emplace_back();
    mark.name = std::move(name);
    mark.detail = std::move(detail);
    compute_.record(mark.event);
}

void Work::interrupt(std::string name, const std::function<void()>& queue) {
    const Mark& current = marks_.back();
    begin(std::move(name));
    queue();
    begin(current.name, current.detail);
}

void Work::time(Stream& stream, std::string name, const std::function<void()>& queue) {
    Event& end = time_from_now(stream, std::move(name));
    queue();
    stream.record(end);
}

Event& Work::time_from_now(Stream& stream, std::string name) {
    Interval& interval = intervals_.emplace_back();
    interval.name = std::move(name);
    interval.is_upload = &stream == &uploads_;
    stream.record(interval.start);
    return interval.end;
}

void Work::pause() {
    task_.pause();
    use_card(card_.ordinal());
}

void Work::end_slice() {
    compute_.record(slice_ends_[slices_++ % 2]);
    slice_ends_[slices_ % 2].wait();
    pause();
}

void Work::finish() {
    Event end;
    compute_.record(end);
    end.wait();
    const trace::Clock::time_point now = trace::Clock::now();
    range_.reset();
    const auto time_of = [&](const Event& event) {
        return now - std::chrono::duration_cast<trace::Clock::duration>(trace::Seconds(end.seconds_since(event)));
    };
    const std::string kernels = fmt::format("card {} kernels", card_.ordinal());
    const std::string uploads = fmt::format("card {} uploads", card_.ordinal());
    for (size_t i = 0; i < marks_.size(); ++i) {
        const Event& next = i + 1 < marks_.size() ? marks_[i + 1].event : end;
        task_.timeline.add(
            {marks_[i].name, marks_[i].detail, kernels, time_of(marks_[i].event), time_of(next), trace::Rank::device});
    }
    for (const Interval& interval : intervals_) {
        task_.timeline.add({interval.name,
                            {},
                            interval.is_upload ? uploads : kernels,
                            time_of(interval.start),
                            time_of(interval.end),
                            interval.is_upload ? trace::Rank::aside : trace::Rank::device});
    }
    marks_.clear();
    intervals_.clear();
}

}  // namespace cuzk::cuda
