// The backend's tuning numbers, chosen on an H100. Costs are counted in additions of a point to a bucket.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace cuzk::cuda::tuning {

/// Returns how many bytes of points one slice of additions reads. On an H100 that is 2^26 points of G1, or 20 ms, and a
/// smaller card takes fewer in about that time.
constexpr size_t slice_bytes(uint32_t multiprocessors) {
    return std::bit_ceil(std::clamp<size_t>(multiprocessors, 32, 256)) * (size_t{96} << 18);
}

/// So many threads read a key that is not pinned. On the H100's host one copies 3.3 GB/s, and eight copy 22.
inline constexpr size_t readers = 8;
/// Each takes so many consecutive bytes at a time.
inline constexpr size_t read_run_bytes = size_t{4} << 20;
/// Reading ahead at more bytes a second than this shows that the bytes were in the page cache already.
inline constexpr double fastest_disk = 16e9;

/// A witness is pinned for its upload from this size on. From ordinary pages it crosses at about 3 GB/s.
inline constexpr size_t fewest_bytes_to_pin = size_t{4} << 20;
/// The most witnesses whose fields are expanded and summed together.
inline constexpr size_t most_witnesses_together = 16;

/// A pass of an NTT is a slice of its own from this size on. Smaller ones are shorter than a wait for the card.
inline constexpr size_t fewest_points_for_a_slice = size_t{1} << 25;

/// The fewest windows of an MSM. They have 4.6 GiB of buckets in G1, and one fewer would have 21 GiB.
inline constexpr unsigned fewest_windows = 11;
/// An MSM asks for no memory that would save less than this share of its cost.
inline constexpr double smallest_gain = 0.01;

/// Reducing converts each bucket twice and adds it twice. Measured on an H100, at 11 windows against 12.
inline constexpr double cost_to_reduce_bucket = 5.5;
/// Each chunk loads and stores the buckets that it touches.
inline constexpr double cost_to_visit_bucket = 0.2;
/// Each sorted list takes launches and spills, which cost this much for each multiprocessor.
inline constexpr double cost_of_sort = 6000;
/// Each window beyond so many in one list adds this share to the cost of the list's additions. It was measured only for
/// streamed MSMs, so only they are charged.
inline constexpr unsigned windows_for_free = 4;
inline constexpr double cost_to_interleave = 0.006;
/// Nothing hides the upload of the first chunk. Each of its points costs this much, at about 35 GB/s.
inline constexpr double cost_to_await_point = 8;

/// Runs of additions fill the card up to this many times over, so that a slow warp delays little.
inline constexpr uint32_t most_waves = 4;
/// Each run spills one sum, so there is a further wave only while runs stay this long.
inline constexpr uint32_t good_run = 64;
/// No run of points is shorter than this, and a run of spilled sums has the length below it.
inline constexpr uint32_t shortest_run = 8;
inline constexpr uint32_t spill_run = 4;

/// A set of buckets is added up in at most so many parts, by a thread each, which take at least so many buckets.
inline constexpr uint32_t most_parts = 32;
inline constexpr uint32_t shortest_part = 2;

/// A streamed chunk of a sum over bits has this many points, which cross an H100's bus in 16 ms in G1. A full card
/// may have chunks down to the second size.
inline constexpr size_t bits_at_a_time = size_t{1} << 23;
inline constexpr size_t fewest_bits_at_a_time = size_t{1} << 16;

/// A pass over bits that runs beside MSMs gets the scratch memory divided by this. Within 9 GiB that holds the
/// bits of eighty witnesses, and leaves the MSMs room for sixteen.
inline constexpr size_t parts_for_bits = 3;

/// At least the first number of deferred instances are expanded at a time. The second number fills a multiprocessor.
inline constexpr size_t fewest_deferred = 512;
inline constexpr size_t deferred_per_multiprocessor = 512;

/// A transform over points takes so many to the card at a time, in 1.9 GiB, and on a full card at least so many.
inline constexpr unsigned point_tile_bits = 22;
inline constexpr unsigned fewest_point_tile_bits = 10;
/// Multiplying takes smaller tiles, since nothing hides the copies of its first and last.
inline constexpr unsigned multiply_tile_bits = 20;

/// Resident points leave this much free for an urgent key that comes later. So does scratch memory, on a card with
/// room.
inline constexpr uint64_t urgent_reserve = uint64_t{512} << 20;
/// An urgent key leaves this much free if it can, since the largest circuits need it to work.
inline constexpr uint64_t largest_circuit_reserve = uint64_t{8640} << 20;

}  // namespace cuzk::cuda::tuning
