#pragma once

#include <chrono>
#include <vector>

#include "groth16/keys/medium.hpp"

namespace cuzk::cuda {

/// Brings sections of a key into the page cache, one after another on a thread of its own, while the card does other
/// work. It stops at a section that cannot be read, and leaves the error to the task that needs that section.
class ReadAhead {
public:
    struct Extent {
        std::shared_ptr<const groth16::Medium> medium;
        uint64_t offset, bytes;
    };
    using Section = std::vector<Extent>;

    struct Limits {
        /// It takes no more than this from the disk. Sections that were in the cache already do not count.
        uint64_t most_bytes;
        /// No section is ready until the disk has given half of those bytes, and has worked for this long.
        std::chrono::milliseconds shortest_read;
    };

    ReadAhead(std::vector<Section> sections, Limits limits);
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;
    /// Does not wait for the thread, which ends after the section that it is reading.
    ~ReadAhead();

    /// Returns how many of the first sections are ready. Any thread may call it.
    unsigned sections_ready() const;

private:
    struct Progress;

    std::shared_ptr<Progress> progress_;
};

}  // namespace cuzk::cuda
