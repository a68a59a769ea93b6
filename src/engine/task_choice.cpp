#include "engine/task_choice.hpp"

namespace cuzk::engine {
namespace {

using groth16::Footprint;
using groth16::Leg;
using Phase = Partition::Phase;

/// By default so many jobs share a pass over a key that comes from disk, and over one that comes from host memory.
constexpr size_t jobs_for_a_pass_from_disk = 8;
constexpr size_t jobs_for_a_pass_from_memory = 4;
/// The safety margin and the unused shares of a 16 GiB host leave the page cache this much when H is pinned.
constexpr uint64_t least_page_cache = uint64_t{1536} << 20;
/// Longer legs than this gain little, and other programs need the page cache too.
constexpr uint64_t most_page_cache = uint64_t{4} << 30;

/// Whether a device other than this one can be expected to take a partition of the job.
bool has_other_device(const State& state, const Job& job, size_t device) {
    const StoredKey& key = *state.keys.find(job.input->circuit);
    for (size_t other = 0; other < state.devices.size(); ++other) {
        if (other != device && state.may_serve(other, key) && !job.held_up_since.contains(other)) return true;
    }
    return false;
}

/// Whether the device may take the partition's next task. Work that failed on a device is left to others, if any.
bool may_take(const State& state, const Job& job, const Partition& partition, size_t device) {
    const auto is_left_to_others = [&](std::optional<size_t> failed_on) {
        return failed_on == device && has_other_device(state, job, device);
    };
    if (partition.phase() == Phase::solved) return !is_left_to_others(partition.failed_on);
    if (partition.phase() != Phase::awaiting_sums) return false;
    if (partition.sums_may_move) return !is_left_to_others(partition.sums_failed_on);
    return partition.device == device;
}

/// A non-interactive seal of 126 partitions goes in passes of an ordinary seal's ten. So it holds no more witnesses,
/// and keeps a PoSt waiting no longer. Any other job is served in one pass.
size_t most_in_pass(const Job& job) {
    constexpr size_t longest_single_pass = 16;
    return job.partitions.size() > longest_single_pass ? 10 : SIZE_MAX;
}

bool comes_from_disk(const State& state, const Footprint& key) {
    return !key.is_in_memory && key.streamed_h + key.streamed_rest > state.budget.cache_room();
}

/// Whether the disk is idle during the quotients, since H stays in memory, and can read the other parts meanwhile.
/// It takes one device, since a partition would miss each leg that runs during its quotient on another. A PoSt has too
/// few quotients to gain.
bool sums_early(const State& state, const Footprint& key, filecoin::ProofKind kind) {
    return state.devices.size() == 1 && !is_post(kind) && comes_from_disk(state, key) &&
           key.streamed_h <= state.budget.cache_room();
}

/// The partitions that one pass over a key will serve on one device.
struct Batch {
    std::vector<const Job*> jobs;
    std::vector<Member> members;  ///< Those that are solved, or await their sums.
    bool has_solving = false;
    bool has_waiting = false;
    bool is_full = false;  ///< The pass must begin, although some job has partitions left.

    /// Returns whether the job has anything left for this device.
    bool add(const State& state, const JobPointer& job, size_t device) {
        const size_t members_before = members.size();
        size_t awaiting = 0;
        for (size_t index = 0; index < job->partitions.size(); ++index) {
            const Partition& partition = job->partitions[index];
            has_waiting |= partition.phase() == Phase::waiting;
            has_solving |= partition.phase() == Phase::solving;
            if (!may_take(state, *job, partition, device) || members.size() - members_before == most_in_pass(*job))
                continue;
            members.push_back({job, index});
            awaiting += partition.phase() == Phase::awaiting_sums ? 1 : 0;
        }
        is_full |= awaiting >= most_in_pass(*job);
        if (awaiting == 0 && job->count(Phase::waiting, Phase::solved) == 0) return false;
        jobs.push_back(job.get());
        return true;
    }

    std::vector<Member> members_in(Phase phase) const {
        std::vector<Member> some = members;
        std::erase_if(some, [&](const Member& member) { return member.partition().phase() != phase; });
        return some;
    }
};

/// Returns how many jobs may share a pass, from the first of `queue` on. A job's own partitions share the additions of
/// their sums over bits, but several jobs share only the streaming, and the first of them waits for the last.
size_t jobs_for_a_pass(const State& state, const Footprint& key, std::span<const JobPointer> queue) {
    const filecoin::ProofKind kind = queue.front()->kind;
    if (key.streamed_rest == 0 || is_urgent(kind)) return 1;
    if (state.settings.max_batch_size) return *state.settings.max_batch_size;
    if (comes_from_disk(state, key)) return jobs_for_a_pass_from_disk;
    if (is_post(kind)) return 1;
    // The last job stays out, and keeps the card busy while the callers of the others send their next requests.
    const auto is_alike = [&](const JobPointer& job) { return job->needs(queue.front()->input->circuit); };
    return std::clamp<size_t>(static_cast<size_t>(std::ranges::count_if(queue.subspan(1), is_alike)), 1,
                              jobs_for_a_pass_from_memory);
}

/// Gathers the partitions of the first job of `queue`, and of the later ones of its circuit and priority that may share
/// its pass.
Batch batch_of(const State& state, std::span<const JobPointer> queue, size_t device, const Footprint& key) {
    const Job& leader = *queue.front();
    const size_t size = jobs_for_a_pass(state, key, queue);
    Batch batch;
    if (!batch.add(state, queue.front(), device)) return batch;
    for (const JobPointer& job : queue.subspan(1)) {
        if (batch.jobs.size() >= size || job->priority != leader.priority) break;
        if (job->needs(leader.input->circuit)) batch.add(state, job, device);
    }
    return batch;
}

/// Returns the next leg for those members whose sums are furthest behind. It ends where they catch up with others, and
/// at `end` at the latest.
TaskChoice next_leg(StoredKey& key, std::vector<Member> members, unsigned end = Leg::sections_in_pass) {
    const auto summed = [](const Member& member) { return member.partition().sections_summed; };
    const unsigned begin = summed(std::ranges::min(members, {}, summed));
    for (const Member& member : members) {
        if (summed(member) > begin) end = std::min(end, summed(member));
    }
    std::erase_if(members, [&](const Member& member) { return summed(member) > begin; });
    const Leg leg{begin, std::max(begin, end)};
    return {&key, leg.is_last() ? Activity::Kind::sums : Activity::Kind::early_sums, std::move(members), leg};
}

/// Returns the task for a batch that has quotients left: a leg that the disk has read, or else a quotient, during which
/// the disk reads on. The last section waits for the last quotient, so the sums always end a partition's work.
TaskChoice between_quotients(const State& state, StoredKey& key, const Footprint& footprint, const Batch& batch,
                             bool is_filling) {
    TaskChoice quotient{&key, Activity::Kind::quotient, {batch.members_in(Phase::solved).front()}};
    if (!sums_early(state, footprint, key.id.kind)) return quotient;
    TaskChoice early = next_leg(key, batch.members, std::min(footprint.ready_leg.end, Leg::sections_in_pass - 1));
    if (!is_filling && !early.leg.is_empty() && early.leg.begin == footprint.ready_leg.begin) return early;
    quotient.read_ahead_from = early.leg.begin;
    return quotient;
}

/// Finishes partitions on a closing key first, so that the key can be dropped sooner.
std::optional<TaskChoice> sums_on_closing_key(const State& state, size_t device, bool urgent) {
    for (StoredKey* key : state.keys.all()) {
        if (key->is_open() || !key->copies[device].key || is_urgent(key->id.kind) != urgent) continue;
        Batch begun;
        for (const JobPointer& job : state.jobs.queue()) {
            if (job->needs(key->id)) begun.add(state, job, device);
        }
        if (auto awaiting = begun.members_in(Phase::awaiting_sums); !awaiting.empty())
            return next_leg(*key, std::move(awaiting));
    }
    return std::nullopt;
}

}  // namespace

std::optional<TaskChoice> choose_task(const State& state, size_t device, bool urgent) {
    if (state.devices[device].retired) return std::nullopt;
    if (std::optional<TaskChoice> sums = sums_on_closing_key(state, device, urgent)) return sums;
    std::vector<const StoredKey*> filling;  // Keys whose batch waits for a witness.
    for (std::span queue = state.jobs.queue(); !queue.empty(); queue = queue.subspan(1)) {
        const Job& job = *queue.front();
        if (job.phase != Job::Phase::checked || is_urgent(job.kind) != urgent) continue;
        StoredKey* key = state.keys.find(job.input->circuit);
        if (key == nullptr || !key->copies[device].key || std::ranges::count(filling, key) != 0) continue;

        const StoredKey::Copy& copy = key->copies[device];
        if (!key->is_open() || state.now() < copy.paused_until) continue;
        const Footprint footprint = copy.key->footprint();
        const Batch batch = batch_of(state, queue, device, footprint);
        const bool is_filling = batch.has_solving || (batch.has_waiting && can_solve(state, urgent));
        std::vector<Member> awaiting = batch.members_in(Phase::awaiting_sums);
        if (awaiting.size() < batch.members.size() && !batch.is_full)
            return between_quotients(state, *key, footprint, batch, is_filling);
        if (awaiting.empty()) continue;
        if (batch.is_full || !is_filling) return next_leg(*key, std::move(awaiting));
        filling.push_back(key);
    }
    return std::nullopt;
}

bool may_keep_witnesses_ahead(const State& state, const Job& job) {
    return std::ranges::none_of(state.jobs.queue(), [&](const JobPointer& other) {
        const bool is_held_up = other->priority == job.priority && !other->held_up_since.empty();
        return !is_post(other->kind) && (other->priority > job.priority || is_held_up);
    });
}

bool is_solved_ahead(const State& state, const Job& job) {
    const StoredKey* key = state.keys.find(job.input->circuit);
    if (key == nullptr || !key->is_open() || job.count(Phase::solving, Phase::in_sums) >= most_in_pass(job))
        return false;
    const Footprint footprint = key->footprint();
    const bool leaves_room_for_h = footprint.streamed_h + key->circuit->sizes().witness <= state.budget.cache_room();
    if (!sums_early(state, footprint, job.kind) || !leaves_room_for_h || !may_keep_witnesses_ahead(state, job))
        return false;
    // Only the batch that goes first may fill the account.
    const std::span queue = state.jobs.queue();
    const auto first = std::ranges::find_if(queue, [](const JobPointer& it) { return !is_post(it->kind); });
    return (*first)->needs(key->id) &&
           std::ranges::count(batch_of(state, {first, queue.end()}, 0, footprint).jobs, &job) != 0;
}

uint64_t page_cache_for(const State& state, const Footprint& key) {
    if (!comes_from_disk(state, key)) return 0;
    // Pinned pages take H's size, or up to half of the room.
    const uint64_t room = state.budget.cache_room();
    const uint64_t unpinned = room - std::clamp(key.streamed_h, room / 2, room);
    return std::min(least_page_cache + unpinned / 2, most_page_cache) / state.devices.size();
}

}  // namespace cuzk::engine
