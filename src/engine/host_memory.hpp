// How much memory this process may use.
#pragma once

#include "engine/settings.hpp"

namespace cuzk::engine {

/// MemTotal alone.
uint64_t installed_memory(const std::filesystem::path& root = "/");

/// What others have left of `host_memory_limit`, as far as MemAvailable shows.
uint64_t available_memory(const std::filesystem::path& root = "/");

/// The least of MemTotal and the limits of this process's cgroup and its parents, in v1 or v2.
/// `root` is where to look for `proc` and `sys`. Throws InputError if MemTotal cannot be read.
uint64_t host_memory_limit(const std::filesystem::path& root = "/");

/// What the engine may use of it. The safety margin takes at most half, so that a small machine still works.
uint64_t memory_budget(const Settings& settings, uint64_t host_limit);

}  // namespace cuzk::engine
