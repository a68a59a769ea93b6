// Chooses an MSM's windows and chunks for the memory at hand. Pure functions.
#pragma once

#include "backend/cuda/device/card.hpp"
#include "backend/cuda/msm/windows.hpp"

namespace cuzk::cuda {

struct MsmProblem {
    size_t points;
    size_t point_bytes;  ///< 96 in G1 and 192 in G2.
    bool streamed;
    uint32_t multiprocessors;
    /// How many vectors of scalars share the points. Each has buckets of its own, and all are reduced together.
    uint32_t vectors = 1;
    unsigned widest_window = Handicaps{}.widest_window;
};

struct MsmPlan {
    gpu::Windows windows;
    uint32_t chunk_points;  ///< The most points in a chunk.
    /// How many windows of a chunk are sorted and added together.
    unsigned windows_per_list;
    /// Whether streamed chunks start small and grow, so that the card waits less for the first.
    bool starts_small = false;

    size_t first_chunk_points() const;
    size_t longest_list() const { return size_t{chunk_points} * windows_per_list; }
    /// Returns what the MSM takes from the arena.
    size_t bytes(const MsmProblem& problem) const;
    /// Estimates the time, in additions of a point to a bucket.
    double cost(const MsmProblem& problem) const;
};

/// Returns the cheapest plan within `bytes`, which must be at least `msm_need(problem).least`.
MsmPlan plan_msm(const MsmProblem& problem, size_t bytes);

ScratchNeed msm_need(const MsmProblem& problem);

}  // namespace cuzk::cuda
