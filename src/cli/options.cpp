#include "cli/options.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "config/key_folder.hpp"
#include "prover/keys.hpp"

namespace cuzk::cli {
namespace {

namespace fs = std::filesystem;
using config::Config;

/// Curio's systemd unit names the default file whether or not it exists, so only another name must exist.
struct ConfigFile {
    explicit ConfigFile(const Arguments& arguments) {
        const fs::path usual = environment("CUZK_CONFIG").value_or("/data/zk/cuzk.toml");
        path = arguments.text(flag::config).value_or(usual);
        std::error_code ignored;
        is_absent_default = path == usual && fs::status(path, ignored).type() == fs::file_type::not_found;
    }

    fs::path path;
    bool is_absent_default;
};

void apply_flags(Config& config, const Arguments& arguments) try {
    for (const std::string& text : arguments.texts(flag::set)) apply_override(config, config::parse_assignment(text));
    const std::map<std::string, Flag> shorthands = {
        {"daemon.listen", flag::listen}, {"logging.level", flag::log_level},    {"srs.param_cache", flag::params},
        {"gpus.backend", flag::backend}, {"gpus.vram_limit", flag::vram_limit},
    };
    for (const auto& [key, shorthand] : shorthands) {
        if (const auto text = arguments.text(shorthand)) {
            apply_override(config, {key, *text, std::string(shorthand.name())});
        }
    }
    config.engine.keys.test_keys = arguments.has(flag::test_keys);
    config.engine.keys.test_key_seed = arguments.number(flag::test_key_seed);
} catch (const InputError& error) {
    throw UsageError(error.what());
}

Config merged_config(const Arguments& arguments) {
    Config config = file_config(arguments);
    apply_flags(config, arguments);
    config.engine.keys.folder = config::KeyFolders::here(config.engine.keys.folder).choose();
    return config;
}

void set_up_process(const Config& config) {
    log::set_level(config.log_level);
    limit_threads(config.threads);
}

Config with_warnings_logged(Config config) {
    for (const std::string& warning : config.warnings) log::warning("{}", warning);
    return config;
}

config::Address configured_address(const Arguments& arguments) try {
    return file_config(arguments).listen;
} catch (const InputError& error) {
    throw InputError(fmt::format("{}; correct the file, or name the daemon with --addr", error.what()));
}

}  // namespace

filecoin::CircuitId circuit_argument(const Arguments& arguments) {
    return arguments.get(flag::circuit, filecoin::CircuitId::parse).value();
}

std::vector<filecoin::CircuitId> chosen_circuits(const Arguments& arguments, const engine::KeySettings& keys) {
    if (arguments.has(flag::circuits)) return arguments.all(flag::circuits, filecoin::CircuitId::parse);
    return prover::circuits_with_keys(keys);
}

std::optional<fs::path> config_file(const Arguments& arguments) {
    const ConfigFile file(arguments);
    return file.is_absent_default ? std::nullopt : std::optional(file.path);
}

Config file_config(const Arguments& arguments) {
    Config config;
    if (const auto file = config_file(arguments)) apply_file(config, config::read_settings(*file));
    return config;
}

Config daemon_config(const Arguments& arguments) {
    Config config = merged_config(arguments);
    if (const ConfigFile file(arguments); file.is_absent_default) {
        config.warnings.push_back(fmt::format("{} does not exist; using the defaults", file.path.string()));
    }
    config.log_level = log::parse_filter(environment("RUST_LOG").value_or("")).value_or(config.log_level);
    log::use_daemon_format(config.log_format);
    set_up_process(config);
    return with_warnings_logged(std::move(config));
}

Config tool_config(const Arguments& arguments) { return with_warnings_logged(quiet_config(arguments)); }

Config quiet_config(const Arguments& arguments) {
    Config config = merged_config(arguments);
    if (!arguments.has(flag::log_level)) config.log_level = log::Level::warning;
    set_up_process(config);
    return config;
}

rpc::Client connect(const Arguments& arguments) {
    const std::optional<config::Address> address = arguments.get(flag::address, config::parse_address);
    return rpc::Client(address ? *address : configured_address(arguments),
                       {.certificate = arguments.text(flag::tls_certificate).value_or(""),
                        .key = arguments.text(flag::tls_key).value_or(""),
                        .peer_authority = arguments.text(flag::tls_ca).value_or("")});
}

config::Devices open_devices_for(filecoin::CircuitId circuit, config::DeviceSettings settings) {
    if (!is_production(circuit.size) || settings.backend != config::BackendChoice::automatic) {
        return open_devices(settings);
    }
    try {
        settings.backend = config::BackendChoice::cuda;
        return open_devices(settings);
    } catch (const DeviceError& error) {
        throw DeviceError(fmt::format("{} needs a card, or --backend cpu: {}", circuit.name(), error.what()));
    }
}

}  // namespace cuzk::cli
