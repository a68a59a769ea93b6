#include "backend/cuda/pass_map.hpp"

#include "backend/cuda/msm/even_groups.hpp"

namespace cuzk::cuda {
namespace {

using groth16::Leg;

uint64_t pass_bytes(const PartFeeds& feeds) {
    uint64_t total = 0;
    for (const Part part : summed_parts) {
        for (const PointFeed& feed : feeds[part]) total += feed.list.count * feed.list.point_bytes;
    }
    return total;
}

/// Returns how many points lie in the first bytes of a list. A block is checked whole, so it counts only if it is
/// whole.
size_t points_within(const groth16::PointList& list, uint64_t bytes) {
    const size_t points = bytes / list.point_bytes;
    if (points >= list.count) return list.count;
    return list.checksums.empty() ? points : points - points % groth16::block_points;
}

}  // namespace

PerPart<std::vector<Portion>> portions_of(const PartFeeds& feeds, Leg leg) {
    const uint64_t total = pass_bytes(feeds);
    PerPart<std::vector<Portion>> portions;
    uint64_t before_list = 0;
    for (const Part part : summed_parts) {
        for (const PointFeed& feed : feeds[part]) {
            const auto points_before = [&](unsigned section) {
                return points_within(feed.list, less(total * section / Leg::sections_in_pass, before_list));
            };
            const size_t first = points_before(leg.begin);
            portions[part].push_back({&feed, {first, points_before(leg.end) - first}});
            before_list += feed.list.count * feed.list.point_bytes;
        }
    }
    return portions;
}

std::vector<Leg> split(const PartFeeds& feeds, Leg leg, uint64_t most_bytes) {
    const size_t most_sections = std::max<size_t>(most_bytes / (pass_bytes(feeds) / Leg::sections_in_pass + 1), 1);
    std::vector<Leg> legs;
    for (const auto& [first, size] : even_groups(leg.end - leg.begin, most_sections))
        legs.push_back({leg.begin + static_cast<unsigned>(first), leg.begin + static_cast<unsigned>(first + size)});
    return legs;
}

}  // namespace cuzk::cuda
