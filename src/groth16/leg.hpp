#pragma once

namespace cuzk::groth16 {

/// A part of one pass over the points of L, A and B. The pass has sections of equally many bytes, and a leg covers
/// those from `begin` up to `end`. A witness's sums over all the legs of a pass add up to its sums over the whole pass.
struct Leg {
    static constexpr unsigned sections_in_pass = 128;

    bool is_empty() const { return begin == end; }
    bool is_last() const { return end == sections_in_pass; }
    bool operator==(const Leg&) const = default;

    unsigned begin = 0;
    unsigned end = sections_in_pass;
};

}  // namespace cuzk::groth16
