// What a device does for the prover: everything whose cost grows with the circuit.
#pragma once

#include <functional>
#include <memory>

#include "groth16/keys/key_points.hpp"
#include "groth16/leg.hpp"
#include "r1cs/witness.hpp"
#include "trace/progress.hpp"
#include "trace/timeline.hpp"

namespace cuzk::groth16 {

/// What of a key will be read again soon, so that keeping it close pays.
enum class Reuse : uint8_t {
    nothing,
    h,           ///< More quotients follow, and each reads H.
    everything,  ///< More jobs follow.
};

/// How the caller watches and steers long work.
struct Task {
    trace::Timeline& timeline;
    /// Called on the calling thread between slices, which on a card last tens of milliseconds, and while the card waits
    /// for a disk. It may throw to abandon the work, and it may run the tasks of an urgent key.
    std::function<void()> pause = [] {};
    Reuse reuse = Reuse::nothing;
    /// How many bytes of key files, or of copies of them, this process may keep pinned for all its keys and cards.
    uint64_t pin_limit = 0;
    /// A card's task throws KeyStalled once the disk has given it nothing for this long.
    std::chrono::milliseconds disk_patience = std::chrono::seconds(10);

    /// The points that `sums` covers. Only a key that reports a `Footprint::ready_leg` is given less than the whole
    /// pass.
    Leg leg{};
    /// If the key comes from disk: how many of its bytes the page cache can hold beside the pinned ones. Otherwise
    /// zero.
    uint64_t cache_bytes = 0;
    /// If set, `quotient` has another thread read up to `cache_bytes` into the page cache, from this section of the
    /// pass on.
    std::optional<unsigned> read_ahead_from{};
    /// A leg costs the card extra work, so it is reported as ready only if the disk took this long to read it.
    std::chrono::milliseconds shortest_read = std::chrono::milliseconds(400);
};

/// Σ value·point over the private variables, for three queries.
struct Sums {
    Sums& operator+=(const Sums& other) { return *this = {l + other.l, a + other.a, b + other.b}; }
    bool operator==(const Sums&) const = default;

    G1 l, a;
    G2 b;
};

/// Where a key's points are, for one device. Those that are not on the card are streamed: they cross to it on every
/// use.
struct Footprint {
    bool is_resident() const { return streamed_h + streamed_rest == 0; }

    uint64_t card_bytes = 0;
    uint64_t streamed_h = 0;     ///< The bytes that cross in each call of `quotient`.
    uint64_t streamed_rest = 0;  ///< The bytes that cross in each call of `sums`.
    uint64_t pinned_bytes = 0;   ///< The pinned pages of the key's files, or copies of them. All cards share them.
    uint64_t copied_bytes = 0;   ///< The pinned copies of the whole process, those of other keys included.
    Leg ready_leg{0, 0};         ///< What has been read ahead, once that is enough to be worth a task of its own.
    bool is_in_memory = false;   ///< The points have no file, as a test key's, so streaming them reads no disk.
};

/// The private points of a proving key, as one backend uses them. The backend must outlive it. It runs one task at a
/// time. Tasks read the key's files, and throw KeyError, OutOfCardMemory, OutOfHostMemory and DeviceError.
class PlacedKey {
public:
    PlacedKey() = default;
    PlacedKey(const PlacedKey&) = delete;
    PlacedKey& operator=(const PlacedKey&) = delete;
    virtual ~PlacedKey() = default;

    /// Any thread may call it at any time, and it waits for no device.
    virtual Footprint footprint() const = 0;

    /// Brings the points as close to the device as the first task would, so that this task does not wait for them.
    virtual void warm(const Task& task) = 0;

    /// Σ h_i·H_i, where h = (a·b - c)/Z. It takes c to be a·b on the domain, so a bad witness gives a bad proof
    /// and no error. The forms other than the plain one leave a part of the sum to L.
    virtual G1 quotient(const r1cs::Witness& witness, const Task& task) = 0;

    /// Returns the sums over the task's leg, for each witness. On a card, they share one pass over the points of bits,
    /// and most of its additions.
    virtual std::vector<Sums> sums(std::span<const r1cs::Witness* const> witnesses, const Task& task) = 0;
};

struct Placement {
    /// The key has working memory of its own, so its tasks can run while another key's are paused, and no other key
    /// takes its place on the card. For small circuits.
    bool urgent = false;
    /// `trim` leaves the key's pages pinned.
    bool kept_ready = false;
};

struct DeviceStatus {
    std::string name;
    std::optional<int> ordinal;  ///< Empty for the CPU, whose other figures are zero.
    uint64_t vram_total = 0;
    uint64_t vram_free = 0;  ///< As the driver reports it.
    uint64_t vram_held = 0;  ///< By this backend, its CUDA context included.
    uint64_t vram_peak = 0;  ///< Of `vram_held`, since `trim`.
};

/// Any thread may call it, also while a key of it runs a task.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    virtual DeviceStatus status() const = 0;

    /// Returns the host memory that a placed key takes for its tables and its work, beside its points.
    virtual uint64_t host_bytes(const r1cs::Circuit& circuit) const = 0;
    /// Returns where a key of this form would be if it were used now. Throws OutOfCardMemory, with the figures, if
    /// there would be no room to work.
    virtual Footprint forecast(const r1cs::Circuit& circuit, Form form, const Placement& placement) const = 0;
    /// Reads no point, and calls no card.
    virtual std::unique_ptr<PlacedKey> place(std::shared_ptr<KeyPoints> points, const Placement& placement) = 0;

    /// Gives back the working memory that is kept from one task to the next, and unpins the pages of key files.
    /// Unpinning takes a while, so it calls `pause` as a task does.
    virtual void trim(const std::function<void()>& pause) = 0;
    void trim() {
        trim([] {});
    }

    /// points[i] = scalars[i]·G, which is all the work of making a test key.
    virtual void multiply_generator(std::span<const Fr> scalars, std::span<G1Affine> points) = 0;
    virtual void multiply_generator(std::span<const Fr> scalars, std::span<G2Affine> points) = 0;

    // The work of preparing a key. The points must be in the subgroup.

    /// points[i] = scalars[i]·points[i].
    virtual void multiply(std::span<const Fr> scalars, std::span<G1Affine> points) = 0;
    /// Takes the points P_j to the sums Σ_j ω^(-ij)·P_j, in bit-reversed order of i. Their number is a power of two.
    virtual void transform(std::span<G1Affine> points, const trace::Progress& progress) = 0;
};

}  // namespace cuzk::groth16
