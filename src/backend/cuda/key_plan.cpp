#include "backend/cuda/key_plan.hpp"

#include "backend/cuda/msm/bit_sum.hpp"
#include "backend/cuda/msm/msm_plan.hpp"
#include "backend/cuda/quotient/circuit_table.hpp"
#include "backend/cuda/quotient/quotient.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

using r1cs::Circuit;

ScratchNeed operator+(uint64_t bytes, const ScratchNeed& need) { return {bytes + need.least, bytes + need.wanted}; }

ScratchNeed either(const ScratchNeed& a, const ScratchNeed& b) {
    return {std::max(a.least, b.least), std::max(a.wanted, b.wanted)};
}

/// Returns what the largest phase of a task needs: see key.cpp and key_sums.cpp.
ScratchNeed scratch_need(const Circuit& circuit, groth16::Form form, uint32_t multiprocessors,
                         const Handicaps& handicaps) {
    const auto msm_over = [&](size_t points, size_t point_bytes) {
        return msm_need({points, point_bytes, /*streamed=*/true, multiprocessors, 1, handicaps.widest_window});
    };
    const auto fields = [](size_t count) { return Arena::padded(count * sizeof(Fr)); };
    const size_t n = circuit.domain().size();
    const size_t bit_slots = circuit.aux.bits.words().size() * r1cs::BitVector::word_bits;
    const CircuitTable rows(circuit);
    const size_t table = Arena::padded(rows.table_bytes());

    ScratchNeed need = 2 * fields(n) + table + Arena::padded(Quotient::ntt_for(circuit.domain(), form).table_bytes()) +
                       Arena::padded(bit_slots / 8) + fields(circuit.stored_fields) + rows.rows_need(multiprocessors);
    need.wanted += fields(n);
    need = either(need, fields(n) + Arena::padded(sizeof(gpu::Jump)) + msm_over(n - 1, sizeof(G1Affine)));

    uint64_t throughout_sums = table + members_bytes(circuit);
    ScratchNeed sums = bit_sum_need(bit_slots, 1, /*streamed=*/true, multiprocessors);
    for (const Part part : summed_parts) {
        const r1cs::Selection& members = groth16::selection(circuit, query_of(part));
        const size_t point_bytes = groth16::point_bytes(query_of(part));
        const size_t set_aside = (is_mostly_fields(circuit) ? members.bits : members.fields).size() * point_bytes;
        throughout_sums +=
            Arena::padded(set_aside) + Arena::padded(KindOrder::most_bytes(circuit)) + Arena::padded(sizeof(gpu::Jump));
        sums = either(sums, fields(circuit.field_slots()) + msm_over(members.fields.size(), point_bytes));
    }
    return either(need, throughout_sums + sums);
}

}  // namespace

size_t members_offset(const Circuit& circuit, Part part, bool of_fields) {
    const size_t start = (static_cast<size_t>(part) - 1) * members_bytes(circuit) / 3;
    return start + (of_fields ? Arena::padded(circuit.aux.bits.words().size_bytes()) : 0);
}

size_t members_bytes(const Circuit& circuit) {
    return 3 * (Arena::padded(circuit.aux.bits.words().size_bytes()) +
                Arena::padded(circuit.aux.fields.words().size_bytes()));
}

uint64_t KeySizes::bytes_of(const PerPart<bool>& parts) const {
    uint64_t total = 0;
    for (const Part part : all_parts) total += parts[part] ? in_granules(bytes[part]) : 0;
    return total;
}

groth16::Footprint KeySizes::footprint(const PerPart<bool>& resident) const {
    groth16::Footprint footprint{.card_bytes = bytes_of(resident)};
    for (const Part part : all_parts) {
        if (!resident[part]) (part == Part::h ? footprint.streamed_h : footprint.streamed_rest) += bytes[part];
    }
    return footprint;
}

KeySizes key_sizes(const Circuit& circuit, groth16::Form form, uint32_t multiprocessors, const Handicaps& handicaps) {
    KeySizes sizes{.bytes = {}, .scratch = scratch_need(circuit, form, multiprocessors, handicaps)};
    for (const Part part : all_parts) {
        const groth16::Query query = query_of(part);
        sizes.bytes[part] =
            (groth16::point_count(circuit, query) - groth16::public_point_count(circuit, query)) * point_bytes(query);
    }
    return sizes;
}

PerPart<bool> plan_parts(const KeySizes& key, const CardRoom& room, const PerPart<bool>& held, groth16::Reuse reuse) {
    PerPart<bool> resident;
    for (const Part part : all_parts) {
        const bool is_reused = reuse >= (part == Part::h ? groth16::Reuse::h : groth16::Reuse::everything);
        // Keeping H is worth more than any scratch memory beyond the least. Keeping another part is not.
        const uint64_t scratch = held[part] || part == Part::h ? key.scratch.least : key.scratch.wanted;
        const uint64_t taken =
            key.bytes_of(resident) + in_granules(scratch) + (held[part] ? 0 : tuning::urgent_reserve);
        resident[part] =
            in_granules(key.bytes[part]) <= less(room.free + (held[part] || is_reused ? room.others : 0), taken);
    }
    return resident;
}

UrgentPlan plan_urgent(const KeySizes& key, uint64_t capacity, uint64_t room) {
    // The key must not shut the largest circuits out of a card that could hold them.
    if (capacity >= tuning::largest_circuit_reserve) room = less(room, tuning::largest_circuit_reserve);
    UrgentPlan plan;
    for (const Part part : all_parts) {
        plan.resident[part] =
            in_granules(key.bytes[part]) <= less(room, in_granules(key.scratch.wanted) + key.bytes_of(plan.resident));
    }
    plan.scratch = std::clamp(less(room, key.bytes_of(plan.resident)), key.scratch.least, key.scratch.wanted);
    return plan;
}

}  // namespace cuzk::cuda
