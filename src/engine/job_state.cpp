#include "engine/job_state.hpp"

#include <tuple>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "engine/job_ids.hpp"

namespace cuzk::engine {

void Partition::enter(Phase next) {
    const bool advances = static_cast<int>(next) == static_cast<int>(phase_) + 1;
    const bool starts_over = (next == Phase::waiting || next == Phase::solved) && next < phase_;
    const bool repeats_sums = phase_ == Phase::in_sums && next == Phase::awaiting_sums;
    invariant(phase_ != Phase::done && (advances || starts_over || repeats_sums),
              "a partition goes through its phases in order");
    phase_ = next;
    if (next < Phase::in_quotient) sums_failed_on.reset();
    if (next == Phase::awaiting_sums) sums_may_move = repeats_sums;
    if (next < Phase::in_quotient || next == Phase::done) key.reset();
    if (next == Phase::waiting || next == Phase::done) {
        draft.reset();
        memory = {};
        sections_summed = 0;
    }
}

bool Job::goes_before(const Job& other) const {
    return std::tuple(is_urgent(kind), priority, other.arrival) >
           std::tuple(is_urgent(other.kind), other.priority, arrival);
}

size_t Job::count(Partition::Phase first, Partition::Phase last) const {
    return std::ranges::count_if(partitions, [&](const Partition& partition) {
        return first <= partition.phase() && partition.phase() <= last;
    });
}

void Job::stop_waiting(Time now) {
    Time since = submitted;
    for (const Activity& activity : activities) since = std::max(since, activity.end.value_or(now));
    if (since < now) spans.push_back({"queue", {}, {}, since, now, trace::Rank::waiting});
}

JobLine Job::line(LogLevel level, std::string_view rest) const {
    return {level, "job \"" + printed_id(id) + '"' + std::string(rest), id, kind, origin};
}

std::optional<Bytes32> fingerprint(const Submission& submission) {
    if (submission.request_id.empty()) return std::nullopt;
    // Naming every member makes a new one a compile error here.
    const auto& [kind, registered_proof, miner_id, sector_number, vanilla_proof, vanilla_proofs, randomness,
                 partition_index, comm_r_old, comm_r_new, comm_d_new, partition_proofs] = submission.request;
    const auto numbers = std::bit_cast<std::array<uint8_t, 48>>(
        std::array{static_cast<uint64_t>(kind), registered_proof, miner_id, sector_number, uint64_t{partition_index},
                   uint64_t{partition_proofs}});
    std::vector<ByteView> items = {numbers};
    for (const std::string* text :
         {&submission.request_id, &vanilla_proof, &randomness, &comm_r_old, &comm_r_new, &comm_d_new}) {
        items.push_back(as_bytes(*text));
    }
    for (const std::string& proof : vanilla_proofs) items.push_back(as_bytes(proof));
    return list_digest(items);
}

}  // namespace cuzk::engine
