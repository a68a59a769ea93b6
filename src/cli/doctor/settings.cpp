#include <unistd.h>

#include "base/error.hpp"
#include "cli/doctor/checks.hpp"
#include "config/risks.hpp"

namespace cuzk::cli {
namespace {

namespace fs = std::filesystem;

/// The daemon creates `path` if need be, but not the folder that holds it.
void examine_output(Findings& findings, std::string_view key, const fs::path& path, bool is_folder) {
    if (path.empty()) return;
    std::error_code ignored;
    const bool is_there = exists(path, ignored);
    const fs::path whole = absolute(path.has_filename() ? path : path.parent_path());
    const fs::path written = is_there ? whole : whole.parent_path();
    if (is_there && is_directory(path, ignored) != is_folder) {
        findings.problem(fmt::format("{}: {} is {}a folder", key, path.string(), is_folder ? "not " : ""),
                         "Choose another path.");
    } else if (access(written.c_str(), W_OK) != 0) {
        findings.problem(fmt::format("{}: this user cannot write to {}", key, written.string()),
                         "Create that folder for the daemon's user, and run this check as that user. The packaged "
                         "service can write under /var/lib/cuzk, which it creates as it starts.");
    } else {
        findings.good(fmt::format("{}: this user can write {}", key, path.string()));
    }
}

void examine_tls(Findings& findings, const config::TlsFiles& files) try {
    if (files.empty()) return;
    const config::TlsExpiry expiry = config::TlsIdentity::read(files).expiry;
    findings.good("the TLS certificate and its key belong together");
    constexpr std::string_view remedy = "Renew it as tls.md describes, and reload the daemon.";
    if (expiry.remaining().count() < 0) return findings.problem(expiry.describe(), remedy);
    expiry.is_near() ? findings.note(expiry.describe(), remedy) : findings.good(expiry.describe());
} catch (const InputError& error) {
    findings.problem(error.what(), "Correct daemon.tls_certificate, daemon.tls_key and daemon.tls_client_ca.");
}

void examine_lotus(Findings& findings, const config::LotusSettings& lotus) try {
    if (lotus.listen) {
        findings.good(fmt::format("the Lotus workers have {} miners to join", lotus.chosen_miners().size()));
    } else if (!lotus.miners.empty()) {
        findings.problem("lotus.miners is set, but not lotus.listen",
                         "Give the address where miners call the workers.");
    }
} catch (const InputError& error) {
    findings.problem(error.what(), "Correct lotus.miners. If the service gets MINER_API_INFO, set that here too.");
}

}  // namespace

void examine_settings(Findings& findings, const config::Config& config, const std::optional<fs::path>& file) {
    findings.heading("Settings");
    findings.good(file ? "they are read from " + file->string() : "there is no file, so the defaults apply");
    for (const std::string& warning : config.warnings) {
        std::ranges::count(config.mistakes, warning) != 0
            ? findings.problem(warning, "The daemon would ignore this line. configuration.md lists the settings.")
            : findings.note(warning);
    }
    examine_tls(findings, config.tls);
    examine_lotus(findings, config.lotus);
    examine_output(findings, "daemon.job_log", config.job_log, false);
    examine_output(findings, "daemon.failure_dir", config.failure_dir, true);
    for (const std::string& risk : exposures(config, config.listen)) findings.note(risk);
    const config::Rights& rights = config.rights;
    if (!rights.watch.empty() && rights.prove.empty() && rights.administer.empty())
        findings.problem("no caller may send jobs", "Name those that may in access.prove.");
}

}  // namespace cuzk::cli
