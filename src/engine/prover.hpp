// The work that the engine schedules. All of it is behind these interfaces, so that tests can put a fake there.
// Any thread may call them. They fail with the exceptions of base/error.hpp.
#pragma once

#include "engine/job.hpp"
#include "engine/settings.hpp"
#include "groth16/backend.hpp"
#include "trace/progress.hpp"

namespace cuzk::engine {

/// Returns the verified aggregate of a job's proofs, which come concatenated.
using Aggregation = std::function<std::string(const groth16::VerifyingKey&, const std::string& proofs)>;

/// A request that has passed its check.
struct Input {
    virtual ~Input() = default;

    filecoin::CircuitId circuit{};
    size_t partitions = 0;
    uint64_t bytes = 0;  ///< The host memory that this object holds.
    std::shared_ptr<const filecoin::Statement> statement;
    Aggregation aggregation;  ///< If set, it gives the job's result once every partition has verified.
};

/// One partition's witness, and what a device has computed from it so far.
struct Draft {
    virtual ~Draft() = default;
};

/// A proving key as one device uses it. Its tasks read the key's files, and may fail with KeyError.
class OpenKey {
public:
    virtual ~OpenKey() = default;

    /// Waits for no device, so the engine calls it under its lock.
    virtual groth16::Footprint footprint() const = 0;
    virtual std::shared_ptr<const groth16::VerifyingKey> verifying_key() const = 0;
    virtual groth16::Form form() const { return groth16::Form::plain; }

    /// Brings the key as close to the device as the first task would.
    virtual void warm(const groth16::Task& task) = 0;
    /// Computes the draft's quotient on the device, and stores it in the draft.
    virtual void quotient(Draft& draft, const groth16::Task& task) = 0;
    /// Computes the sums of all the drafts over the task's leg, and adds them to those of the legs before it, which the
    /// drafts hold. A draft's quotient may come from the same key on another device.
    virtual void sums(std::span<Draft* const> drafts, const groth16::Task& task) = 0;
    /// Assembles and verifies the partition's proof on the host. Returns its bytes, or nothing if it does not verify.
    /// If a file that has changed may be the reason, it throws KeyError.
    virtual std::optional<std::string> conclude(const Input& input, size_t partition, const Draft& draft,
                                                trace::Timeline& timeline) const = 0;
};

/// A compiled circuit, which can solve witnesses and open the circuit's key.
class Circuit {
public:
    /// Host memory, in bytes.
    struct Sizes {
        uint64_t to_open() const { return held + opening; }

        uint64_t held = 0;     ///< For the circuit, the devices' tables, and a key that is held in memory.
        uint64_t witness = 0;  ///< For one draft.
        uint64_t opening = 0;  ///< For the buffers of `open`.
    };

    struct Opening {
        std::vector<size_t> devices{};  ///< A test key is made on the first.
        bool kept_ready = false;        ///< See groth16::Placement.
    };

    struct Opened {
        std::vector<std::unique_ptr<OpenKey>> keys;  ///< One for each device that was named.
        std::string warning;  ///< Why the key is not in a better form, if the operator should know.
    };

    virtual ~Circuit() = default;

    virtual Sizes sizes() const = 0;
    virtual std::unique_ptr<Draft> solve(const Input& input, size_t partition) const = 0;
    /// Opens the key's files, and reads next to nothing of them. An urgent key and a test key are copied into memory,
    /// with progress in points.
    virtual Opened open(const Opening& opening, const trace::Progress& progress) const = 0;
};

/// Checks requests and compiles circuits, for a fixed list of devices.
class Prover {
public:
    /// Host memory, in bytes, estimated before a request is read.
    struct Sizes {
        uint64_t queued = 0;    ///< For the request or its Input, whichever is larger.
        uint64_t checking = 0;  ///< For the buffers of `check`, beyond `queued`.
    };

    virtual ~Prover() = default;

    virtual size_t device_count() const = 0;
    virtual groth16::DeviceStatus status(size_t device) const = 0;
    /// Frees the working memory and the pinned pages that the device keeps from one task to the next.
    virtual void trim(size_t device, const std::function<void()>& pause) = 0;

    virtual Sizes sizes(const filecoin::Request& request) const = 0;
    virtual std::unique_ptr<const Input> check(const filecoin::Request& request, trace::Timeline& timeline) = 0;

    virtual bool has_key_file(filecoin::CircuitId id) const = 0;
    virtual std::shared_ptr<const Circuit> compile(filecoin::CircuitId id) = 0;
};

/// Urgent work has threads and working memory of its own, and cuts in between the slices of other work.
constexpr bool is_urgent(filecoin::ProofKind kind) {
    switch (kind) {
        case filecoin::ProofKind::porep:
        case filecoin::ProofKind::snap:
        case filecoin::ProofKind::window_post: return false;
        case filecoin::ProofKind::winning_post: return true;
    }
    filecoin::unknown_kind();
}

}  // namespace cuzk::engine
