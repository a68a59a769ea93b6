// What only the emulator can show on every machine: a second card, and a host that cannot pin.
#include <thread>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/device/work.hpp"
#include "backend/cuda/key_plan.hpp"
#include "backend/cuda/survey.hpp"
#include "backend/cuda/tuning.hpp"
#include "emulator/emulator.hpp"
#include "groth16/keys/key_file.hpp"
#include "support/proving.hpp"
#include "support/small_circuit.hpp"

namespace cuzk::test {
namespace {

using groth16::ProvingKey;

class EmulatedCards : public testing::Test {
protected:
    /// Opens a card with so little room that the small key is streamed.
    static std::unique_ptr<groth16::Backend> open_small(int ordinal) {
        const uint64_t context = cuda::open_backend({.ordinal = ordinal})->status().vram_held;
        return cuda::open_backend({.ordinal = ordinal, .vram_limit = context + (uint64_t{64} << 20)});
    }

    bool proves(ProvingKey& key) const {
        const r1cs::Witness witness = small.witness(1);
        return groth16::verify(key.verifying_key(), key.prove(witness), inputs_of(*small.circuit, witness));
    }

    std::shared_ptr<groth16::KeyPoints> points_in_a_file() {
        std::string bytes;
        groth16::write_key(*small.source, *small.circuit, [&](ByteView piece) { bytes += as_text(piece); });
        write_file(folder / "key.params", as_bytes(bytes));
        groth16::KeyFile file(folder / "key.params", *small.circuit);
        return std::make_shared<groth16::KeyPoints>(small.circuit, file);
    }

    void warm(ProvingKey& key, groth16::Reuse reuse = groth16::Reuse::everything) {
        key.placed().warm({.timeline = timeline, .reuse = reuse, .pin_limit = 1 << 30});
    }

    SmallCircuit small;
    TemporaryFolder folder;
    trace::Timeline timeline;
};

TEST(KernelTimes, ComeFromARightSumOnTheChosenCard) {
    const cuda::KernelTimes times = cuda::time_kernels({.ordinal = 1}, 6);
    EXPECT_GT(std::min(times.msm, times.ntt).count(), 0);
    EXPECT_THROW(cuda::time_kernels({.vram_limit = 1}, 6), OutOfCardMemory);
}

TEST_F(EmulatedCards, TheSecondProvesFromPagesThatTheFirstPinned) {
    {
        const auto first = open_small(0);
        const auto second = open_small(1);
        const auto points = points_in_a_file();
        auto sibling = std::make_unique<ProvingKey>(*first, points);
        warm(*sibling);
        const uint64_t pinned = sibling->placed().footprint().pinned_bytes;
        ProvingKey key(*second, points);
        sibling.reset();
        EXPECT_GT(pinned, 0U);
        EXPECT_EQ(key.placed().footprint().pinned_bytes, pinned);
        const r1cs::Witness witness = small.witness(1);
        const groth16::Task task{.timeline = timeline, .pin_limit = pinned};
        key.placed().quotient(witness, task);
        key.placed().sums(std::array{&witness}, task);
        first->trim();
        EXPECT_EQ(key.placed().footprint().pinned_bytes, pinned) << "the second card has used them since";
        EXPECT_TRUE(proves(key));
    }
    EXPECT_EQ(emulator::pinned_bytes(), 0U);
}

TEST_F(EmulatedCards, AThreadThatHasSelectedNoCardMayDropAKey) {
    for (const auto& backend : {cuda::open_backend({.ordinal = 1}), open_small(1)}) {
        const uint64_t held = backend->status().vram_held;
        auto key = std::make_unique<ProvingKey>(*backend, points_in_a_file());
        warm(*key);
        const uint64_t pinned = emulator::pinned_bytes();
        std::thread([&] { key.reset(); }).join();
        backend->trim();
        EXPECT_EQ(backend->status().vram_held, held);
        EXPECT_LT(emulator::pinned_bytes(), pinned);
    }
}

TEST_F(EmulatedCards, AKeyIsCopiedWithAWarningWhereNothingCanBePinned) {
    const emulator::PinLimit limit(0);
    const auto backend = open_small(1);
    ProvingKey key(*backend, points_in_a_file());
    testing::internal::CaptureStderr();
    warm(key);
    EXPECT_EQ(key.placed().footprint().pinned_bytes, 0U);
    EXPECT_TRUE(proves(key));
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::HasSubstr("key.params is not pinned, so the processor copies it to the card"));
}

TEST_F(EmulatedCards, ACopyOfHAloneIsPinnedWhereNoFileCanBeUntilTheCardIsIdle) {
    const emulator::NoReadOnlyPins no_files;
    const auto backend = open_small(1);
    ProvingKey key(*backend, points_in_a_file());
    testing::internal::CaptureStderr();
    warm(key);
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::AllOf(testing::HasSubstr("key.params cannot be pinned, so cuzk pins a copy of its part H"),
                               testing::HasSubstr("key.params is not pinned, so the processor copies it to the card")));
    const groth16::Footprint footprint = key.placed().footprint();
    ASSERT_NE(footprint.streamed_h, 0U);
    EXPECT_THAT(footprint.pinned_bytes,
                testing::AllOf(testing::Ge(footprint.streamed_h), testing::Lt(footprint.streamed_h + (1 << 16))));
    EXPECT_EQ(footprint.copied_bytes, footprint.pinned_bytes);
    EXPECT_TRUE(proves(key));
    backend->trim();
    EXPECT_EQ(key.placed().footprint().pinned_bytes + key.placed().footprint().copied_bytes, 0U);
}

TEST_F(EmulatedCards, AKeyGivesUpTheCardToOneThatWillBeReadAgainOrToOtherUsers) {
    const uint64_t context = cuda::open_backend({})->status().vram_held;
    const cuda::KeySizes sizes = cuda::key_sizes(*small.circuit, groth16::Form::plain, 2);
    const auto backend = cuda::open_backend({.vram_limit = context + cuda::in_granules(sizes.scratch.wanted) +
                                                           4 * cuda::granule + cuda::tuning::urgent_reserve});
    ProvingKey first(*backend, points_in_a_file());
    ProvingKey second(*backend, points_in_a_file());
    const auto resident = [&] {
        return std::pair(first.placed().footprint().is_resident(), second.placed().footprint().is_resident());
    };
    warm(first);
    warm(second, groth16::Reuse::nothing);
    EXPECT_EQ(resident(), std::pair(true, false));
    warm(second);
    EXPECT_EQ(resident(), std::pair(false, true));

    backend->trim();
    cuda::Card other({});
    const cuda::CardMemory hog = other.allocate(other.room());
    EXPECT_TRUE(proves(second));
    EXPECT_EQ(resident(), std::pair(false, false));
}

TEST_F(EmulatedCards, AWitnessIsPinnedOnlyWhileItsWorkLastsAndOnlyIfThatHarmsNothing) {
    const std::vector<std::byte> witness(cuda::tuning::fewest_bytes_to_pin);
    const cuda::Card card({});
    const auto pinned_during_work = [&] {
        const groth16::Task task{timeline};
        cuda::Work work(card, task);
        work.pin_for_uploads(witness);
        return emulator::pinned_bytes();
    };
    EXPECT_EQ(pinned_during_work(), witness.size());
    EXPECT_EQ(emulator::pinned_bytes(), 0U);
    {
        const emulator::PinLimit limit(0);
        EXPECT_EQ(pinned_during_work(), 0U);
    }
    const cuda::Card other({.ordinal = 1});
    EXPECT_EQ(pinned_during_work(), 0U);
}

}  // namespace
}  // namespace cuzk::test
