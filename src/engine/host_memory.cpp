#include "engine/host_memory.hpp"

#include <fmt/format.h>

#include <fstream>

#include "base/error.hpp"

namespace cuzk::engine {
namespace {

namespace fs = std::filesystem;

uint64_t bytes_in(const fs::path& meminfo, const std::string& name) {
    std::ifstream file(meminfo);
    for (std::string word; file >> word;) {
        uint64_t kib = 0;
        if (word == name + ':' && file >> kib) return kib << 10;
    }
    throw InputError(fmt::format("cannot read {} from {}", name, meminfo.string()));
}

/// A missing file, and v2's "max", are no limit.
uint64_t limit_in(const fs::path& path) {
    uint64_t bytes = 0;
    return std::ifstream(path) >> bytes ? bytes : UINT64_MAX;
}

/// The least limit from the top of a hierarchy down to `group`. In a container, the top may be the container's own
/// group, and the folders that `group` names may not exist.
uint64_t least_limit(fs::path folder, const fs::path& group, const std::string& file) {
    uint64_t least = limit_in(folder / file);
    for (const fs::path& part : group.relative_path()) {
        folder /= part;
        least = std::min(least, limit_in(folder / file));
    }
    return least;
}

/// From a line of /proc/self/cgroup: "0::/a/b" in v2, "4:cpu,memory:/a/b" in v1.
uint64_t cgroup_limit(const fs::path& mounts, const std::string& line) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) return UINT64_MAX;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const fs::path group = line.substr(second + 1);
    // Above memory.high the kernel throttles the process, which is no better for a proof than being killed.
    if (controllers.empty())
        return std::min(least_limit(mounts, group, "memory.high"), least_limit(mounts, group, "memory.max"));
    if (fmt::format(",{},", controllers).find(",memory,") == std::string::npos) return UINT64_MAX;
    return least_limit(mounts / controllers, group, "memory.limit_in_bytes");
}

/// `more` is memory that counts as available although the kernel has given it out.
uint64_t available_with(uint64_t more, const fs::path& root) {
    return std::min(host_memory_limit(root), bytes_in(root / "proc/meminfo", "MemAvailable") + more);
}

}  // namespace

uint64_t installed_memory(const fs::path& root) { return bytes_in(root / "proc/meminfo", "MemTotal"); }

uint64_t available_memory(const fs::path& root) { return available_with(0, root); }

uint64_t pinnable_memory(uint64_t copied_bytes, const fs::path& root) {
    constexpr uint64_t left_to_others = uint64_t{1} << 30;
    const uint64_t available = available_with(copied_bytes, root);
    return available - std::min(available, left_to_others);
}

uint64_t host_memory_limit(const fs::path& root) {
    uint64_t limit = installed_memory(root);
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);)
        limit = std::min(limit, cgroup_limit(root / "sys/fs/cgroup", line));
    return limit;
}

uint64_t memory_budget(const Settings& settings, uint64_t host_limit) {
    if (settings.memory_budget) return std::min(*settings.memory_budget, host_limit);
    const uint64_t usual_margin = std::min(host_limit / 16, uint64_t{5} << 30);
    return host_limit - std::min(settings.safety_margin.value_or(usual_margin), host_limit / 2);
}

uint64_t parking_limit(const Settings& settings, uint64_t budget) {
    return settings.max_parked_memory.value_or(std::min(budget / 8, uint64_t{4} << 30));
}

}  // namespace cuzk::engine
