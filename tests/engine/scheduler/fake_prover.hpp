// A prover that computes nothing, but has the sizes and durations of 32 GiB sectors, and cards that can fill up.
#pragma once

#include "engine/prover.hpp"

namespace cuzk::test {

inline constexpr uint64_t mib = uint64_t{1} << 20;
inline constexpr uint64_t gib = uint64_t{1} << 30;

inline constexpr filecoin::CircuitId porep{filecoin::ProofKind::porep, filecoin::SectorSize::gib32};
inline constexpr filecoin::CircuitId snap{filecoin::ProofKind::snap, filecoin::SectorSize::gib32};
inline constexpr filecoin::CircuitId wpost{filecoin::ProofKind::window_post, filecoin::SectorSize::gib32};
inline constexpr filecoin::CircuitId winning{filecoin::ProofKind::winning_post, filecoin::SectorSize::gib32};

/// A request that is known by its text, which is also its id. It fails its check if the text begins with "bad",
/// and has 126 partitions and an aggregate if it begins with "long".
engine::Submission submission(filecoin::CircuitId circuit, const std::string& text);
/// What proves that request, and no other.
std::string proof_of(filecoin::CircuitId circuit, const std::string& text);

/// A task makes its key resident if there is room, and streams it otherwise. Opening takes as long as making a test
/// key. Breaking a backend's contract fails the test.
class FakeProver final : public engine::Prover {
public:
    enum class Work : uint8_t {
        check,
        compile,
        load,
        solve,
        quotient,
        sums,
        verify,
        trim,
        warm,
        free,
        status,
        aggregate
    };

    struct Event {
        Work work;
        filecoin::CircuitId circuit{};
        size_t device = 0;
        std::vector<std::string> texts{};  ///< Of each request or partition.
        groth16::Reuse reuse{};
        uint64_t pin_limit = 0;
        groth16::Leg leg{};
        uint64_t cache_bytes = 0;
    };

    /// What a task needs on a card, unless it is urgent.
    static constexpr uint64_t working_bytes = 8 * gib;

    /// The size of each card. 0 stands for the CPU.
    explicit FakeProver(const std::vector<uint64_t>& cards);

    /// Called as work begins, and for a load or task again before each pause. It may throw, or block.
    /// To be set before any work.
    std::function<void(const Event&)> on_work = [](const Event&) {};

    /// Called in place of `on_work` for `free` and `status`, which are not recorded. It may block, but not
    /// throw.
    std::function<void(const Event&)> on_brief_call = [](const Event&) {};

    /// A load or task for which this holds goes on until a pause throws. To be set before any work.
    std::function<bool(const Event&)> is_endless = [](const Event&) { return false; };

    /// Whether keys take host memory, as test keys do, and are not read from files. To be set before any work.
    bool holds_keys_in_memory = false;
    double warming_seconds = 0;
    /// How many sections of a pass the disk reads during a quotient that asks for it.
    unsigned sections_read_ahead = 0;
    /// Changing this number stands for replacing every key file. Not to be changed while threads run.
    size_t key_edition = 0;
    /// The keys whose files are in the folder. Not to be changed while threads run.
    std::vector<filecoin::CircuitId> key_files{porep, snap, wpost, winning};

    /// Another process holds this much of the card, or all that is free.
    void occupy(size_t device, uint64_t bytes);
    /// The next `loads` keys on the device give wrong proofs.
    void corrupt(size_t device, int loads);

    /// All work that has begun, of one sort.
    std::vector<Event> events(Work work) const;
    /// What the keys and witnesses that exist would take.
    uint64_t host_bytes() const;
    /// How long the work since the last call would have taken.
    trace::Clock::duration take_cost();

    size_t device_count() const override { return cards_.size(); }
    groth16::DeviceStatus status(size_t device) const override;
    void trim(size_t device, const std::function<void()>& pause) override;
    Sizes sizes(const filecoin::Request& request) const override;
    std::unique_ptr<const engine::Input> check(const filecoin::Request& request, trace::Timeline& timeline) override;
    bool has_key_file(filecoin::CircuitId id) const override { return std::ranges::count(key_files, id) != 0; }
    std::shared_ptr<const engine::Circuit> compile(filecoin::CircuitId id) override;

private:
    class FakeCircuit;
    class FakeKey;
    struct FakeDraft;

    struct Card {
        uint64_t total = 0;
        uint64_t held = 0;
        uint64_t foreign = 0;
        int corrupt_loads = 0;
        std::array<uint64_t, 2> tasks{};  ///< Running now: ordinary, urgent.

        uint64_t free() const { return total - std::min(total, held + foreign); }
    };

    /// `seconds` are those of a large circuit. WinningPoSt takes a twentieth.
    void begin(const Event& event, double seconds);
    void run_slices(const Event& event, const trace::Progress& after_each);
    /// Adds to a counter for as long as the result lives.
    std::shared_ptr<void> hold(uint64_t& counter, uint64_t amount);

    mutable std::recursive_mutex mutex_;  // Guards all below.
    std::vector<Card> cards_;
    std::vector<Event> events_;
    uint64_t host_bytes_ = 0;
    trace::Seconds cost_{};
};

}  // namespace cuzk::test
