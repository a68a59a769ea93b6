// Proving on an NVIDIA card.
#pragma once

#include "groth16/backend.hpp"

namespace cuzk::cuda {

/// Returns how many cards the driver shows. If there is none, it throws DeviceError with the reason, such as a missing
/// driver.
int card_count();

/// Settings that slow the backend down on purpose, to help find the cause of a slowdown.
struct Handicaps {
    /// The widest window of an MSM, in bits: 5 or more.
    unsigned widest_window = 255;
    /// Whether no key is pinned, so that the processor copies all that is streamed.
    bool unpinned = false;
    /// Whether the card acts like one that cannot pin the pages of a file.
    bool unpinned_files = false;
};

struct Options {
    int ordinal = 0;
    /// The most that the backend may hold on the card, its CUDA context included. 0 is no limit.
    uint64_t vram_limit = 0;
    Handicaps handicaps{};
};

/// Throws DeviceError if the card is missing or this build has no code for it. A card may be opened more than once.
std::unique_ptr<groth16::Backend> open_backend(const Options& options);

}  // namespace cuzk::cuda
