#include "backend/cuda/work.hpp"

namespace cuzk::cuda {

Work::Work(const Card& card, const groth16::Task& task) : card_(card), task_(task), current_(card.ordinal()) {}

void Work::download(void* to, const void* from, size_t bytes) {
    compute_.finish();  // Sleeps, where the copy would spin.
    compute_.copy(to, from, bytes);
    compute_.finish();
}

void Work::begin(std::string name, std::string detail) {
    end_slice();
    Mark& mark = marks_.emplace_back();
    mark.name = std::move(name);
    mark.detail = std::move(detail);
    compute_.record(mark.event);
}

void Work::end_slice() {
    compute_.record(slice_ends_[slices_++ % 2]);
    slice_ends_[slices_ % 2].wait();
    task_.pause();
    use_card(card_.ordinal());
}

void Work::finish() {
    const Event& end = marks_.emplace_back().event;
    compute_.record(marks_.back().event);
    end.wait();
    const trace::Clock::time_point now = trace::Clock::now();
    const auto time_of = [&](const Mark& mark) {
        return now - std::chrono::duration_cast<trace::Clock::duration>(trace::Seconds(end.seconds_since(mark.event)));
    };
    const std::string track = "card " + std::to_string(card_.ordinal());
    for (size_t i = 0; i + 1 < marks_.size(); ++i) {
        task_.timeline.add({marks_[i].name, marks_[i].detail, track, time_of(marks_[i]), time_of(marks_[i + 1])});
    }
    marks_.clear();
}

}  // namespace cuzk::cuda
