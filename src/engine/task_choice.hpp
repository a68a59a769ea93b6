// Chooses a device's next task, and so decides which partitions share a pass over a key.
#pragma once

#include "engine/job_step.hpp"

namespace cuzk::engine {

struct TaskChoice {
    StoredKey* key;
    Activity::Kind kind;  ///< A quotient, which has one member, or a leg of sums.
    std::vector<Member> members;
    groth16::Leg leg{};
    std::optional<unsigned> read_ahead_from{};
};

std::optional<TaskChoice> choose_task(const State& state, size_t device, bool urgent);

/// Whether a sealing job may hold witnesses that were solved ahead. All sealing jobs share one account, so it may not
/// while one of higher priority is queued, or while one of its own priority is held up.
bool may_keep_witnesses_ahead(const State& state, const Job& job);
/// Whether the job's next witness is needed long before its quotient, so that its sums can begin early.
bool is_solved_ahead(const State& state, const Job& job);

/// Returns `groth16::Task::cache_bytes` for a device on which the key has this footprint.
uint64_t page_cache_for(const State& state, const groth16::Footprint& key);

}  // namespace cuzk::engine
