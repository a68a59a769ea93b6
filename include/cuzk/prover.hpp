// Filecoin proofs in your own process, from the engine of the cuzk daemon.
//
//   find_package(cuzk REQUIRED)
//   target_link_libraries(your_program PRIVATE cuzk::cuzk)
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cuzk {

/// The members of the gRPC interface's SubmitProofRequest, which docs/api.md describes. The strings hold raw bytes.
struct ProofRequest {
    enum class Kind : std::uint8_t { porep, snap_deals, window_post, winning_post };

    Kind kind = Kind::porep;
    std::uint64_t registered_proof = 0;
    std::uint64_t miner_id = 0;
    std::uint64_t sector_number = 0;
    std::string vanilla_proof{};
    std::vector<std::string> vanilla_proofs{};
    std::string randomness{};
    std::uint32_t partition_index = 0;
    std::string comm_r_old{};
    std::string comm_r_new{};
    std::string comm_d_new{};
};

struct ProverOptions {
    /// If empty, the folder that the daemon would choose without a configuration file.
    std::filesystem::path key_folder{};
    /// As --set takes them, such as "gpus.vram_limit=9GiB". Those of [logging] and [synthesis] hold for the process.
    std::vector<std::string> settings{};
    /// Accept key files that are not mainnet's.
    bool test_keys = false;
    /// Make insecure keys in memory, and read no file.
    std::optional<std::uint64_t> test_key_seed{};
};

/// Holds the cards and the loaded keys, so make one and keep it. Failures are std::runtime_error, with the cause.
/// Warnings go to stderr.
class __attribute__((visibility("default"))) Prover {
public:
    explicit Prover(const ProverOptions& options = {});
    Prover(const Prover&) = delete;
    Prover& operator=(const Prover&) = delete;
    /// No call may be under way.
    ~Prover();

    /// Waits for the proof: 192 bytes for each partition, already verified. Any number of threads may call it, and
    /// their jobs are scheduled as the daemon's are.
    std::string prove(ProofRequest request);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cuzk
