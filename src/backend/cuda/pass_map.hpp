// Says which points of a key belong to a leg of a pass. The sections of a pass divide the bytes of all its lists
// evenly, whether or not a part is on the card, so a leg means the same to every task.
#pragma once

#include "backend/cuda/feed/point_reader.hpp"
#include "backend/cuda/key_plan.hpp"

namespace cuzk::cuda {

/// For each part of a key: its one list, or that of bits and that of fields.
using PartFeeds = PerPart<std::vector<PointFeed>>;

/// Returns a portion, perhaps empty, for each list of the parts that a pass reads.
PerPart<std::vector<Portion>> portions_of(const PartFeeds& feeds, groth16::Leg leg);

/// Cuts a leg into legs of at most so many bytes, or else of one section each.
std::vector<groth16::Leg> split(const PartFeeds& feeds, groth16::Leg leg, uint64_t most_bytes);

}  // namespace cuzk::cuda
