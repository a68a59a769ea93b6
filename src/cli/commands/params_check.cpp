#include "cli/options.hpp"
#include "cli/progress_bar.hpp"
#include "engine/keys.hpp"
#include "filecoin/mainnet_keys.hpp"

namespace cuzk::cli {
namespace {

namespace fs = std::filesystem;

/// Prints the verdict, and returns whether the file is mainnet's.
bool check_file(filecoin::CircuitId id, const fs::path& path, std::string_view expected) {
    const std::string label = id.name() + ' ' + path.extension().string();
    std::string fault;
    try {
        ProgressBar bar;
        const std::string found = filecoin::file_digest(path, bar.track("hashing " + label));
        if (found != expected)
            fault = fmt::format("{} has the digest {}, and mainnet's is {}. Delete it, and run curio fetch-params {}",
                                path.string(), found, expected, name(id.size));
    } catch (const InputError& error) {
        fault = error.what();
    }
    fmt::println("{:<21} {}", label, fault.empty() ? "mainnet's" : "BAD: " + fault);
    static_cast<void>(std::fflush(stdout));
    return fault.empty();
}

void check(const Arguments& arguments) {
    const engine::KeySettings keys = tool_config(arguments).engine.keys;
    if (const auto fault = folder_fault(keys)) throw InputError(*fault);
    const std::vector<filecoin::CircuitId> circuits = chosen_circuits(arguments, keys);
    if (circuits.empty()) throw InputError(fmt::format("{} holds no proving key", keys.folder.string()));
    size_t bad = 0;
    for (const filecoin::CircuitId id : circuits) {
        const filecoin::KeyDigests digests = filecoin::mainnet_digests(id);
        bad += check_file(id, params_path(keys, id), digests.params) ? 0 : 1;
        // The daemon does not need this one.
        if (std::error_code ignored; fs::exists(vk_path(keys, id), ignored))
            bad += check_file(id, vk_path(keys, id), digests.vk) ? 0 : 1;
    }
    if (bad != 0) throw InputError(fmt::format("files that are bad or cannot be read: {}", bad));
}

}  // namespace

Command params_check_command() {
    return {"params check",
            "Compare the digests of whole key files with mainnet's",
            "cuzk params check porep-32g --params /var/tmp/filecoin-proof-parameters",
            {{flag::circuits, flag::params}, config_flags()},
            check};
}

}  // namespace cuzk::cli
