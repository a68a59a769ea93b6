#include "engine/host_memory.hpp"

#include "base/file.hpp"
#include "support/fixtures.hpp"

namespace cuzk::engine {
namespace {

constexpr uint64_t gib = uint64_t{1} << 30;

/// A machine of 128 GiB, as /proc and /sys show it.
class HostMemory : public testing::Test {
protected:
    HostMemory() { write("proc/meminfo", "MemTotal:       134217728 kB\nMemFree:         1024 kB\n"); }

    void write(const std::string& name, const std::string& text) const {
        std::filesystem::create_directories((root / name).parent_path());
        write_file(root / name, as_bytes(text));
    }
    uint64_t limit() const { return host_memory_limit(root.path()); }

    test::TemporaryFolder root;
};

TEST_F(HostMemory, IsMemTotalWithoutALowerLimit) {
    EXPECT_EQ(limit(), 128 * gib);
    write("proc/self/cgroup", "5:memory:/a\n0::/a\n");
    write("sys/fs/cgroup/a/memory.max", "max\n");
    write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "9223372036854771712\n");
    EXPECT_EQ(limit(), 128 * gib);
}

TEST_F(HostMemory, AvailableIsWhatOthersHaveLeft) {
    write("proc/meminfo", "MemTotal: 134217728 kB\nMemFree: 1024 kB\nMemAvailable: 2097152 kB\n");
    EXPECT_EQ(available_memory(root.path()), 2 * gib);
}

TEST_F(HostMemory, WhatMayBePinnedStaysTheSameWhileCopiesTakeIt) {
    write("proc/meminfo", "MemTotal: 134217728 kB\nMemAvailable: 15728640 kB\n");
    EXPECT_EQ(pinnable_memory(0, root.path()), 14 * gib);
    write("proc/meminfo", "MemTotal: 134217728 kB\nMemAvailable: 3145728 kB\n");
    EXPECT_EQ(pinnable_memory(12 * gib, root.path()), 14 * gib);
    write("proc/self/cgroup", "0::/\n");
    write("sys/fs/cgroup/memory.max", std::to_string(13 * gib));
    EXPECT_EQ(pinnable_memory(12 * gib, root.path()), 12 * gib);
}

TEST_F(HostMemory, ObeysAVersion2GroupAndItsParents) {
    write("proc/self/cgroup", "0::/system.slice/cuzk.service\n");
    write("sys/fs/cgroup/other.slice/memory.max", "1024\n");
    write("sys/fs/cgroup/system.slice/cuzk.service/memory.max", std::to_string(64 * gib));
    EXPECT_EQ(limit(), 64 * gib);
    write("sys/fs/cgroup/system.slice/memory.max", std::to_string(48 * gib));
    EXPECT_EQ(limit(), 48 * gib);
}

TEST_F(HostMemory, ObeysTheLowerOfAVersion2GroupsHighAndMax) {
    write("proc/self/cgroup", "0::/system.slice/cuzk.service\n");
    write("sys/fs/cgroup/system.slice/cuzk.service/memory.max", std::to_string(64 * gib));
    write("sys/fs/cgroup/system.slice/cuzk.service/memory.high", "max\n");
    EXPECT_EQ(limit(), 64 * gib);
    write("sys/fs/cgroup/system.slice/memory.high", std::to_string(48 * gib));
    EXPECT_EQ(limit(), 48 * gib);
}

TEST_F(HostMemory, ObeysAVersion1GroupAndItsParents) {
    write("proc/self/cgroup", "7:cpu,cpuacct:/other\n5:memory:/jobs/a:b\n1:name=systemd:/other\n");
    write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1024\n");
    write("sys/fs/cgroup/memory/jobs/a:b/memory.limit_in_bytes", std::to_string(64 * gib));
    EXPECT_EQ(limit(), 64 * gib);
    write("sys/fs/cgroup/memory/jobs/memory.limit_in_bytes", std::to_string(48 * gib));
    EXPECT_EQ(limit(), 48 * gib);
}

TEST_F(HostMemory, ObeysAContainerWhoseGroupIsMountedAtTheTop) {
    write("proc/self/cgroup", "5:memory:/docker/0123abcd\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", std::to_string(16 * gib));
    EXPECT_EQ(limit(), 16 * gib);
}

TEST_F(HostMemory, NamesTheFileThatItCannotRead) {
    write("proc/meminfo", "MemTotal: plenty\n");
    EXPECT_THAT([&] { limit(); }, test::fails_with("proc/meminfo"));
}

TEST(MemoryBudget, LeavesAMarginAndNeverExceedsTheLimit) {
    EXPECT_EQ(memory_budget({}, 128 * gib), 123 * gib);
    EXPECT_EQ(memory_budget({}, 16 * gib), 15 * gib);
    EXPECT_EQ(memory_budget({.safety_margin = 5 * gib}, 4 * gib), 2 * gib);
    EXPECT_EQ(memory_budget({.memory_budget = 126 * gib}, 128 * gib), 126 * gib);
    EXPECT_EQ(memory_budget({.memory_budget = 400 * gib}, 128 * gib), 128 * gib);
}

}  // namespace
}  // namespace cuzk::engine
