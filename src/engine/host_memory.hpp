// How much memory this process may use.
#pragma once

#include "engine/settings.hpp"

namespace cuzk::engine {

/// Returns MemTotal, whatever the cgroups allow.
uint64_t installed_memory(const std::filesystem::path& root = "/");

/// Returns the lesser of `host_memory_limit` and MemAvailable, which shows what other processes have left.
uint64_t available_memory(const std::filesystem::path& root = "/");

/// Returns how much could be pinned now, in all, without pressing other programs. The kernel counts pinned pages of
/// files as available, but not the `copied_bytes` that this process has pinned in their place.
uint64_t pinnable_memory(uint64_t copied_bytes, const std::filesystem::path& root = "/");

/// Returns the least of MemTotal and the limits of this process's cgroup and its parents: memory.high and memory.max
/// in v2, or memory.limit_in_bytes in v1.
/// `root` is where to look for `proc` and `sys`. Throws InputError if MemTotal cannot be read.
uint64_t host_memory_limit(const std::filesystem::path& root = "/");

/// Returns how much of the host's limit the engine may use. The safety margin takes at most half, so that a small
/// machine still works.
uint64_t memory_budget(const Settings& settings, uint64_t host_limit);

/// Returns `Settings::max_parked_memory`, or by default an eighth of the budget and at most 4 GiB.
uint64_t parking_limit(const Settings& settings, uint64_t budget);

}  // namespace cuzk::engine
