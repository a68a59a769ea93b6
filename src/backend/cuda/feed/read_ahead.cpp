#include "backend/cuda/feed/read_ahead.hpp"

#include <atomic>
#include <thread>

#include "backend/cuda/tuning.hpp"
#include "trace/timeline.hpp"

namespace cuzk::cuda {

struct ReadAhead::Progress {
    void read(const std::vector<Section>& sections, Limits limits) {
        uint64_t from_disk = 0;
        trace::Seconds disk_time{};
        for (unsigned done = 0; const Section& section : sections) {
            uint64_t bytes = 0;
            for (const Extent& extent : section) bytes += extent.bytes;
            if (is_stopped || from_disk + bytes > limits.most_bytes) return;

            const auto start = trace::Clock::now();
            for (const Extent& extent : section) extent.medium->prefetch(extent.offset, extent.bytes);
            const trace::Seconds time = trace::Clock::now() - start;
            if (static_cast<double>(bytes) < tuning::fastest_disk * time.count()) {
                from_disk += bytes;
                disk_time += time;
            }
            ++done;
            if (2 * from_disk >= limits.most_bytes && disk_time >= limits.shortest_read) ready = done;
        }
    }

    std::atomic<bool> is_stopped = false;
    std::atomic<unsigned> ready = 0;
};

ReadAhead::ReadAhead(std::vector<Section> sections, Limits limits) : progress_(std::make_shared<Progress>()) {
    auto read = [progress = progress_, sections = std::move(sections), limits] {
        try {
            progress->read(sections, limits);
        } catch (const std::exception&) {
            return;
        }
    };
    try {
        std::thread(std::move(read)).detach();
    } catch (const std::system_error&) {
        return;  // Without a thread nothing becomes ready, which only makes the proof slower.
    }
}

ReadAhead::~ReadAhead() { progress_->is_stopped = true; }

unsigned ReadAhead::sections_ready() const { return progress_->ready; }

}  // namespace cuzk::cuda
