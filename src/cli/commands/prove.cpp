#include "base/file.hpp"
#include "cli/input.hpp"
#include "cli/local_prover.hpp"
#include "cli/options.hpp"
#include "cli/results.hpp"
#include "filecoin/proofs.hpp"

namespace cuzk::cli {
namespace {

constexpr Flag output{"-o,--output", "PROOF", "Where the proof goes, as raw bytes"};

engine::Result prove_here(const Arguments& arguments, filecoin::CircuitId circuit, engine::Submission submission) {
    const server::Config config = tool_config(arguments);
    ProgressBar bar;
    LocalProver prover(config.engine, open_devices_for(circuit, config.devices), bar);
    return prover.start(std::move(submission)).get();
}

engine::Result prove_through_daemon(const Arguments& arguments, engine::Submission submission) {
    for (const Flags& flags : {key_flags(), device_flags(), {flag::set}})
        arguments.forbid(flags, "is for the daemon to choose");
    ProgressBar bar;
    bar.show("waiting for the daemon");
    return connect(arguments).prove(std::move(submission));
}

void prove(const Arguments& arguments) {
    if (!arguments.has(flag::keep)) arguments.require(output);
    engine::Submission submission = request_from(arguments);
    const filecoin::Statement statement = filecoin::statement_of(submission.request);
    const filecoin::CircuitId circuit = circuit_of(statement);
    const std::optional<std::string> path = arguments.text(output);
    const auto folder = keep_folder(arguments);
    if (path) check_writable(*path);

    const engine::Result result =
        completed(arguments.has(flag::address) ? prove_through_daemon(arguments, std::move(submission))
                                               : prove_here(arguments, circuit, std::move(submission)));
    if (path) write_file(*path, as_bytes(result.proof));
    if (folder) keep(*folder, statement, result);

    std::FILE* out = path == "/dev/stdout" ? stderr : stdout;
    fmt::println(out, "proved and verified {}: {} bytes in {}\n", circuit.name(), result.proof.size(),
                 path ? *path : (*folder / "proof.bin").string());
    print_stages(out, stages_of(result), result.timings.total);
}

}  // namespace

Command prove_command() {
    return {"prove",
            "Prove a request, in this process or through a daemon",
            "cuzk prove --c1 c1.json --miner-id 1000 --sector-num 1 -o proof.bin",
            {request_flags(), {output, flag::keep}, key_flags(), device_flags(), client_flags(), config_flags()},
            prove};
}

}  // namespace cuzk::cli
