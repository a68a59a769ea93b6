// The sum of the points whose bits are set: an MSM over bits, for one addition in two points.
#pragma once

#include "backend/cuda/bases.hpp"

namespace cuzk::cuda {

/// For `witnesses` at a time, their packed bits included.
ScratchNeed bit_sum_need(size_t slots, size_t witnesses, bool streamed, uint32_t multiprocessors);

/// A sum for each of `bits`, which are on the card, in one pass over the points. `bases.slots` are whole words.
template <class F>
std::vector<Point<F>> bit_sums(Work& work, Arena arena, const Bases& bases, std::span<const uint32_t* const> bits);

}  // namespace cuzk::cuda
