#include "cli/results.hpp"

#include <fmt/format.h>

#include "base/file.hpp"
#include "filecoin/statement_json.hpp"

namespace cuzk::cli {

namespace fs = std::filesystem;

engine::Result completed(engine::Result result) {
    if (result.outcome != engine::Outcome::completed) throw std::runtime_error("no proof: " + result.error);
    return result;
}

void check_writable(const fs::path& file) {
    std::error_code ignored;
    if (fs::is_directory(file, ignored)) throw InputError(fmt::format("{} is a folder", file.string()));
    if (!fs::exists(file, ignored)) OutputFile trial(file, OutputFile::IfExists::replace);
}

std::optional<fs::path> keep_folder(const Arguments& arguments) {
    if (!arguments.has(flag::keep)) return std::nullopt;
    fs::path folder = *arguments.text(flag::keep);
    create_folder(folder);
    check_writable(folder / "proof.bin");
    return folder;
}

void create_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw InputError(fmt::format("cannot create {}: {}", folder.string(), error.message()));
}

void keep(const fs::path& folder, const filecoin::Statement& statement, const engine::Result& result) {
    create_folder(folder);
    write_file(folder / "statement.json", as_bytes(filecoin::statement_to_json(statement)));
    write_file(folder / "proof.bin", as_bytes(result.proof));
    if (result.verifying_key) write_file(folder / "key.vk", as_bytes(result.verifying_key->encode()));
}

std::vector<trace::Stage> stages_of(const engine::Result& result) {
    if (auto stages = result.timeline->stages(); !stages.empty()) return stages;
    const engine::Timings& timings = result.timings;
    return {{"queue", 1, timings.queue_wait},
            {"key", 1, timings.key_load},
            {"synthesis", 1, timings.synthesis},
            {"device", 1, timings.device}};
}

void print_stages(std::FILE* out, const std::vector<trace::Stage>& stages, trace::Seconds total) {
    fmt::println(out, "{:<20} {:>6} {:>10} {:>7}", "stage", "spans", "seconds", "share");
    for (const trace::Stage& stage : stages) {
        const double share = total.count() > 0 ? 100 * stage.total / total : 0;
        fmt::println(out, "{:<20} {:>6} {:>10.3f} {:>6.1f}%", stage.name, stage.count, stage.total.count(), share);
    }
    fmt::println(out, "{:<20} {:>6} {:>10.3f}", "whole job", "", total.count());
}

}  // namespace cuzk::cli
