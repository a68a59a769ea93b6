// What the chain derives from the statement of a WindowPoSt or a WinningPoSt.
#pragma once

#include "filecoin/shapes.hpp"
#include "filecoin/statement.hpp"

namespace cuzk::filecoin::post {

/// Throws InputError unless a request of this type can have `count` sectors.
void check_sector_count(PostType type, size_t count);

/// One of the circuit's slots, filled.
struct Slot {
    size_t sector;         ///< An index into the statement's sectors.
    size_t first_opening;  ///< Among that sector's openings.
    std::vector<uint64_t> challenges;
};

/// The slots that differ. The circuit repeats the last of them until it is full. Throws InputError.
std::vector<Slot> distinct_slots(const PostStatement& statement);

PublicInputs public_inputs(const PostStatement& statement);

}  // namespace cuzk::filecoin::post
