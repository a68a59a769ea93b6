#include "config/config.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cuzk::config {
namespace {

struct WrongType : InputError {
    using InputError::InputError;
};

/// A setting's value, read as the type that its key takes.
class Value {
public:
    explicit Value(decltype(Setting::value) value) : value_(std::move(value)) {}

    const std::string& text() const { return as<std::string>("a string"); }
    bool flag() const { return as<bool>("true or false"); }

    uint64_t number(int64_t least = 0, int64_t most = INT64_MAX) const {
        const int64_t number = as<int64_t>("a whole number");
        if (number < least) throw InputError(fmt::format("{} is less than {}", number, least));
        if (number > most) throw InputError(fmt::format("{} is more than {}", number, most));
        return number;
    }

    /// A string, or a number as it was written.
    std::string spelling() const { return find<int64_t>() != nullptr ? std::to_string(*find<int64_t>()) : text(); }
    uint64_t size() const { return parse_size(spelling()); }
    std::chrono::milliseconds duration() const { return parse_duration(spelling()); }
    bool is(std::string_view word) const { return lower_case(trim(spelling())) == word; }

    /// A single value stands for a list of one.
    template <class Read>
    auto list(const Read& read) const {
        const auto* items = std::get_if<std::vector<Setting::Scalar>>(&value_);
        if (items == nullptr) return std::vector{read(*this)};
        std::vector<decltype(read(*this))> results;
        results.reserve(items->size());
        for (const Setting::Scalar& item : *items) results.push_back(read(Value(item)));
        return results;
    }

private:
    template <class T>
    const T* find() const {
        return std::get_if<T>(std::get_if<Setting::Scalar>(&value_));
    }

    template <class T>
    const T& as(std::string_view kind) const {
        if (find<T>() == nullptr) throw WrongType(fmt::format("must be {}", kind));
        return *find<T>();
    }

    decltype(Setting::value) value_;
};

std::filesystem::perms socket_mode(const Value& value) {
    const std::string text = value.spelling();
    unsigned mode = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mode, 8);
    if (error != std::errc() || *end != '\0' || mode > 0777) {
        throw InputError(fmt::format("{} is not an octal mode such as \"0660\"", quote(text)));
    }
    return static_cast<std::filesystem::perms>(mode);
}

BackendChoice backend(const Value& value) {
    if (value.is("auto")) return BackendChoice::automatic;
    if (value.is("cuda")) return BackendChoice::cuda;
    if (value.is("cpu")) return BackendChoice::cpu;
    throw InputError(fmt::format("{} is not auto, cuda or cpu", quote(value.spelling())));
}

engine::PreparedKeys prepared_keys(const Value& value) {
    if (value.is("auto")) return engine::PreparedKeys::automatic;
    if (value.is("never")) return engine::PreparedKeys::never;
    if (value.is("always")) return engine::PreparedKeys::always;
    throw InputError(fmt::format("{} is not auto, never or always", quote(value.spelling())));
}

log::Level log_level(const Value& value) {
    if (const std::optional<log::Level> level = log::parse_filter(value.text())) return *level;
    throw InputError(fmt::format("{} is not debug, info, warn, error or off", quote(value.text())));
}

log::Format log_format(const Value& value) {
    if (value.text().empty() || value.is("text") || value.is("pretty")) return log::Format::text;
    if (value.is("json")) return log::Format::json;
    throw InputError(fmt::format("{} is not text or json", quote(value.text())));
}

std::optional<TcpAddress> tcp_address(const Value& value) {
    if (value.text().empty()) return std::nullopt;
    const Address address = parse_address(value.text());
    if (const auto* tcp = std::get_if<TcpAddress>(&address)) return *tcp;
    throw InputError(fmt::format("{} is not host:port", quote(value.text())));
}

unsigned widest_window(const Value& value) {
    return value.is("auto") ? cuda::Handicaps{}.widest_window : static_cast<unsigned>(value.number(5, 24));
}

std::optional<std::chrono::milliseconds> hang_timeout(const Value& value) {
    if (value.is("never")) return std::nullopt;
    if (value.duration() < std::chrono::seconds(1))
        throw InputError(fmt::format("{} is less than 1s, which would retire healthy cards", quote(value.spelling())));
    return value.duration();
}

bool waits(const Value& value) {
    if (value.is("wait") || value.is("refuse")) return value.is("wait");
    throw InputError(fmt::format("{} is not wait or refuse", quote(value.spelling())));
}

std::optional<uint64_t> size_or_auto(const Value& value) {
    return value.is("auto") ? std::nullopt : std::optional(value.size());
}

uint64_t request_size(const Value& value) {
    if (value.size() >= (1 << 20) && value.size() <= filecoin::seal_request_limit) return value.size();
    throw InputError(fmt::format("{} is not between 1 MiB and {}", quote(value.spelling()),
                                 format_size(filecoin::seal_request_limit)));
}

std::optional<size_t> batch_size(const Value& value) {
    return value.is("auto") ? std::nullopt : std::optional(std::max<size_t>(value.number(), 1));
}

std::chrono::milliseconds time_limit(const Value& value) {
    if (value.duration().count() == 0) throw InputError("must be more than 0");
    return value.duration();
}

MinerApi miner_api(const Value& value) { return MinerApi::parse(value.text()); }
filecoin::ProofKind proof_kind(const Value& value) { return parse_kind(value.text()); }
Network network(const Value& value) { return Network::parse(value.text()); }
Callers callers(const Value& value) { return Callers::parse(value.text()); }
CardName card(const Value& value) { return parse_card(value.spelling()); }
CardLimit card_limit(const Value& value) { return parse_card_limit(value.text()); }
filecoin::CircuitId circuit(const Value& value) { return filecoin::CircuitId::parse(value.text()); }

enum class Standing : uint8_t {
    strict,
    lenient,     ///< The Rust daemon starts whatever the value says, so in a file a bad one is a warning.
    secret,      ///< It is strict, but may be given only in the file, and is never shown.
    unused,      ///< It tunes a part of the Rust daemon, or of an older cuzk, that has no counterpart here.
    deprecated,  ///< The Rust daemon too warns that it has no effect.
};

struct SettingRule {
    std::string_view name;
    Standing standing;
    void (*apply)(Config&, const Value&);
};

using enum Standing;
using C = Config&;
using V = const Value&;

void any_text(C /*config*/, V value) { value.text(); }
void any_flag(C /*config*/, V value) { value.flag(); }
void any_number(C /*config*/, V value) { value.number(); }

constexpr auto rules = std::to_array<SettingRule>({
    {"daemon.listen", strict, [](C c, V v) { c.listen = parse_address(v.text()); }},
    {"daemon.stop_delay", strict, [](C c, V v) { c.stop_delay = v.duration(); }},
    {"daemon.kinds", strict, [](C c, V v) { c.kinds = v.list(proof_kind); }},
    {"daemon.when_full", strict, [](C c, V v) { c.wait_when_full = waits(v); }},
    {"daemon.max_request_size", strict, [](C c, V v) { c.max_request_size = request_size(v); }},
    {"daemon.socket_mode", strict, [](C c, V v) { c.access.socket_mode = socket_mode(v); }},
    {"daemon.allowed_networks", strict, [](C c, V v) { c.access.allowed_networks = v.list(network); }},
    {"daemon.tls_certificate", strict, [](C c, V v) { c.tls.certificate = v.text(); }},
    {"daemon.tls_key", strict, [](C c, V v) { c.tls.key = v.text(); }},
    {"daemon.tls_client_ca", strict, [](C c, V v) { c.tls.peer_authority = v.text(); }},
    {"daemon.status_listen", lenient, [](C c, V v) { c.status_listen = tcp_address(v); }},
    {"daemon.job_log", strict, [](C c, V v) { c.job_log = v.text(); }},
    {"daemon.failure_dir", strict, [](C c, V v) { c.failure_dir = v.text(); }},
    {"daemon.failure_dir_limit", strict, [](C c, V v) { c.failure_dir_limit = v.size(); }},

    {"access.watch", strict, [](C c, V v) { c.rights.watch = v.list(callers); }},
    {"access.prove", strict, [](C c, V v) { c.rights.prove = v.list(callers); }},
    {"access.administer", strict, [](C c, V v) { c.rights.administer = v.list(callers); }},

    {"memory.total_budget", lenient, [](C c, V v) { c.engine.memory_budget = size_or_auto(v); }},
    {"memory.safety_margin", lenient, [](C c, V v) { c.engine.safety_margin = size_or_auto(v); }},
    {"memory.eviction_min_idle", lenient,
     [](C c, V v) { c.engine.eviction_idle = v.is("never") ? std::nullopt : std::optional(v.duration()); }},
    {"memory.pinned_budget", deprecated, any_text},
    {"memory.working_memory_budget", deprecated, any_text},

    {"gpus.backend", strict,
     [](C c, V v) {
         c.devices.backend = backend(v);
         c.engine.production_on_cpu = c.devices.backend == BackendChoice::cpu;
     }},
    {"gpus.devices", strict, [](C c, V v) { c.devices.cards = v.list(card); }},
    {"gpus.hang_timeout", strict, [](C c, V v) { c.engine.hang_timeout = hang_timeout(v); }},
    {"gpus.memory_wait", strict, [](C c, V v) { c.engine.memory_wait = v.duration(); }},
    {"gpus.vram_limit", strict, [](C c, V v) { c.devices.vram_limit = v.size(); }},
    {"gpus.vram_limits", strict, [](C c, V v) { c.devices.vram_limits = v.list(card_limit); }},
    {"gpus.release_after_idle", strict, [](C c, V v) { c.engine.trim_idle = v.duration(); }},
    {"gpus.gpu_threads", unused, any_number},
    {"gpus.gpu_workers_per_device", unused, any_number},

    {"scheduler.max_batch_size", strict, [](C c, V v) { c.engine.max_batch_size = batch_size(v); }},
    {"scheduler.max_queued_jobs", strict, [](C c, V v) { c.engine.max_queued_jobs = v.number(1); }},
    {"scheduler.max_jobs_per_caller", strict, [](C c, V v) { c.engine.max_jobs_per_caller = v.number(); }},
    {"scheduler.max_parked_memory", strict, [](C c, V v) { c.engine.max_parked_memory = size_or_auto(v); }},
    {"scheduler.stored_results", strict, [](C c, V v) { c.engine.stored_results = v.number(1); }},
    {"scheduler.key_patience", unused, [](C, V v) { v.duration(); }},
    {"scheduler.max_batch_wait_ms", unused, any_number},
    {"scheduler.sort_by_type", unused, any_flag},

    {"synthesis.threads", strict, [](C c, V v) { c.threads = v.number(); }},
    {"synthesis.partition_workers", deprecated, any_number},

    {"pipeline.enabled", unused, any_flag},
    {"pipeline.synthesis_concurrency", unused, any_number},
    {"pipeline.max_parallel_synthesis", unused, any_number},
    {"pipeline.max_gpu_queue_depth", unused, any_number},
    {"pipeline.synthesis_lookahead", unused, any_number},
    {"pipeline.slot_size", unused, any_number},

    {"srs.param_cache", strict, [](C c, V v) { c.engine.keys.folder = v.text(); }},
    {"srs.prepared_cache", strict, [](C c, V v) { c.engine.keys.prepared_folder = v.text(); }},
    {"srs.prepared_keys", strict, [](C c, V v) { c.engine.keys.prepared = prepared_keys(v); }},
    {"srs.preload", lenient, [](C c, V v) { c.engine.preload = v.list(circuit); }},

    {"lotus.listen", strict, [](C c, V v) { c.lotus.listen = tcp_address(v); }},
    {"lotus.advertise", strict, [](C c, V v) { c.lotus.advertise = tcp_address(v); }},
    {"lotus.miners", secret, [](C c, V v) { c.lotus.miners = v.list(miner_api); }},
    {"lotus.kinds", strict, [](C c, V v) { c.lotus.kinds = v.list(proof_kind); }},
    {"lotus.state_dir", strict, [](C c, V v) { c.lotus.state_dir = v.text(); }},
    {"lotus.max_concurrent", strict, [](C c, V v) { c.lotus.max_concurrent = v.number(1, 64); }},
    {"lotus.parallel_reads", strict, [](C c, V v) { c.lotus.parallel_reads = v.number(1, 1024); }},
    {"lotus.read_timeout", strict, [](C c, V v) { c.lotus.read_timeout = time_limit(v); }},

    {"logging.level", lenient, [](C c, V v) { c.log_level = log_level(v); }},
    {"logging.format", lenient, [](C c, V v) { c.log_format = log_format(v); }},
    {"logging.timing_lines", strict, [](C c, V v) { c.timing_lines = v.flag(); }},

    {"diagnosis.msm_window", strict, [](C c, V v) { c.devices.handicaps.widest_window = widest_window(v); }},
    {"diagnosis.pin_keys", strict, [](C c, V v) { c.devices.handicaps.unpinned = !v.flag(); }},
    {"diagnosis.pin_files", strict, [](C c, V v) { c.devices.handicaps.unpinned_files = !v.flag(); }},
});

const SettingRule* find_rule(std::string_view name) {
    const auto* found = std::ranges::find(rules, name, &SettingRule::name);
    return found == rules.end() ? nullptr : found;
}

std::string describe(const Setting& setting, const InputError& error) {
    return fmt::format("{}: {}: {}", setting.origin, setting.key, error.what());
}

std::string describe_unknown(const Setting& setting) {
    return fmt::format("{}: {} is not a setting", setting.origin, quote(setting.key));
}

void note_mistake(Config& config, const std::string& mistake) {
    config.warnings.push_back(mistake);
    config.mistakes.push_back(mistake);
}

void apply(Config& config, const SettingRule& rule, const Setting& setting) {
    rule.apply(config, Value(setting.value));
    if (rule.standing == strict || rule.standing == lenient) config.given[setting.key] = value_text(setting);
    if (rule.standing == deprecated) {
        config.warnings.push_back(fmt::format("{}: {} is deprecated and has no effect", setting.origin, rule.name));
    }
}

}  // namespace

filecoin::ProofKind parse_kind(std::string_view text) {
    for (const filecoin::ProofKind kind : filecoin::all_kinds) {
        if (lower_case(trim(text)) == name(kind)) return kind;
    }
    throw InputError(fmt::format("{} is not porep, snap, wpost or winning", quote(text)));
}

void apply_file(Config& config, const std::vector<Setting>& settings) {
    for (const Setting& setting : settings) {
        const SettingRule* rule = find_rule(setting.key);
        if (rule == nullptr) {
            note_mistake(config, describe_unknown(setting));
            continue;
        }
        try {
            apply(config, *rule, setting);
        } catch (const WrongType& error) {
            throw InputError(describe(setting, error));
        } catch (const InputError& error) {
            if (rule->standing != lenient) throw InputError(describe(setting, error));
            note_mistake(config, describe(setting, error) + "; using the default");
        }
    }
}

void apply_override(Config& config, const Setting& setting) {
    const SettingRule* rule = find_rule(setting.key);
    if (rule == nullptr) throw InputError(describe_unknown(setting));
    try {
        if (rule->standing == secret) throw InputError("belongs in the file, since anyone can read the process list");
        apply(config, *rule, setting);
    } catch (const InputError& error) {
        throw InputError(describe(setting, error));
    }
}

std::vector<std::string_view> effective_keys() {
    std::vector<std::string_view> names;
    for (const SettingRule& rule : rules) {
        if (rule.standing != unused && rule.standing != deprecated) names.push_back(rule.name);
    }
    return names;
}

}  // namespace cuzk::config
