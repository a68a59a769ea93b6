// Decides which parts of a key stay on the card, and how much scratch memory its tasks get. Pure functions.
#pragma once

#include "backend/cuda/device/card.hpp"

namespace cuzk::cuda {

/// The parts of a key, in the order in which they get a place on the card. H comes first, since every partition reads
/// it, while one pass over the others serves a whole job.
enum class Part : uint8_t { h, b, a, l };

inline constexpr std::array all_parts = {Part::h, Part::b, Part::a, Part::l};
/// The order in which a pass reads the parts. B is first, since its MSM is the longest and so hides the most.
inline constexpr std::array summed_parts = {Part::b, Part::l, Part::a};

template <class T>
struct PerPart {
    std::array<T, all_parts.size()> items{};

    T& operator[](Part part) { return items[static_cast<size_t>(part)]; }
    const T& operator[](Part part) const { return items[static_cast<size_t>(part)]; }
};

constexpr groth16::Query query_of(Part part) {
    using enum groth16::Query;
    return PerPart<groth16::Query>{{h, b_g2, a, l}}.items.at(static_cast<size_t>(part));
}

/// Whether most of the circuit's private variables are fields. The sums over that kind then come first, and set the
/// points of the other kind aside as they pass.
inline bool is_mostly_fields(const r1cs::Circuit& circuit) {
    return circuit.aux.fields.size() > circuit.aux.bits.size();
}

/// Returns where a subset lies in the table of members, which has a subset of bits and one of fields for each part but
/// H.
size_t members_offset(const r1cs::Circuit& circuit, Part part, bool of_fields);
size_t members_bytes(const r1cs::Circuit& circuit);

struct KeySizes {
    PerPart<uint64_t> bytes;  ///< What each part takes on the card.
    ScratchNeed scratch;      ///< What the tasks need if all parts are streamed.

    /// Returns the card memory for the chosen parts.
    uint64_t bytes_of(const PerPart<bool>& parts) const;
    /// Returns the footprint of a key that has the chosen parts on the card.
    groth16::Footprint footprint(const PerPart<bool>& resident) const;
};

KeySizes key_sizes(const r1cs::Circuit& circuit, groth16::Form form, uint32_t multiprocessors,
                   const Handicaps& handicaps = {});

/// A card's memory as one key finds it.
struct CardRoom {
    uint64_t free;        ///< With the scratch memory, and the parts that the key has there already.
    uint64_t others = 0;  ///< The parts of other keys, which could be dropped.
};

/// Returns the parts that a key should have on the card, given those that it has. It takes the place of another key's
/// part only for one that will be read again soon.
PerPart<bool> plan_parts(const KeySizes& key, const CardRoom& room, const PerPart<bool>& held, groth16::Reuse reuse);

/// An urgent key keeps its memory for good.
struct UrgentPlan {
    PerPart<bool> resident;
    uint64_t scratch = 0;
};

/// `capacity` is what the card could hold if it were empty, and `room` what it can take now.
UrgentPlan plan_urgent(const KeySizes& key, uint64_t capacity, uint64_t room);

}  // namespace cuzk::cuda
