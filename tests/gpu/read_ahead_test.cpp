// Reading a key ahead of the card. None of this needs a card.
#include "backend/cuda/feed/read_ahead.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace cuzk::test {
namespace {

using namespace std::chrono_literals;

/// Sections of 1,000 bytes take any disk's time. Huge ones seem to be cached, since they take no longer.
constexpr uint64_t slow = 1000;
constexpr uint64_t cached = uint64_t{1} << 50;

class Disk final : public groth16::Medium {
public:
    std::string name() const override { return "disk"; }
    uint64_t size() const override { return UINT64_MAX; }
    bool is_file() const override { return true; }
    bool has_changed() const override { return false; }
    void read(uint64_t /*offset*/, std::span<uint8_t> /*bytes*/) const override {}
    std::shared_ptr<const uint8_t> map(uint64_t /*offset*/, size_t /*length*/) const override { return nullptr; }
    void prefetch(uint64_t offset, uint64_t /*length*/) const override {
        if (offset == unreadable) fail("it cannot be read");
        std::this_thread::sleep_for(1ms);
    }

    uint64_t unreadable = UINT64_MAX;
};

/// Returns how many sections are ready when the thread has ended. A section's offset is its index.
unsigned ready_at_the_end(const std::vector<uint64_t>& sizes, cuda::ReadAhead::Limits limits,
                          uint64_t unreadable = UINT64_MAX) {
    const auto disk = std::make_shared<Disk>();
    disk->unreadable = unreadable;
    std::vector<cuda::ReadAhead::Section> sections;
    sections.reserve(sizes.size());
    for (const uint64_t bytes : sizes) sections.push_back({{disk, sections.size(), bytes}});
    const cuda::ReadAhead ahead(std::move(sections), limits);
    while (disk.use_count() > 1) std::this_thread::yield();
    return ahead.sections_ready();
}

TEST(ReadAhead, TakesNoMoreFromTheDiskThanThePageCacheHolds) {
    EXPECT_EQ(ready_at_the_end(std::vector(10, slow), {4500, 0ms}), 4U);
}

TEST(ReadAhead, IsNotReadyIfTheDiskGaveLittleOrWasQuick) {
    EXPECT_EQ(ready_at_the_end({slow, slow}, {4500, 0ms}), 0U);
    EXPECT_EQ(ready_at_the_end(std::vector(10, slow), {4500, 1h}), 0U);
}

TEST(ReadAhead, DoesNotCountWhatWasCached) {
    EXPECT_EQ(ready_at_the_end(std::vector(10, cached), {2 * cached, 0ms}), 0U);
}

TEST(ReadAhead, StopsQuietlyAtASectionThatCannotBeRead) {
    EXPECT_EQ(ready_at_the_end(std::vector(10, slow), {6000, 0ms}, 4), 4U);
}

}  // namespace
}  // namespace cuzk::test
