// All that a daemon records about itself, for the log, the pages, the metrics and `cuzk jobs`.
#pragma once

#include <atomic>

#include "server/monitor/ledger.hpp"
#include "server/monitor/reporting.hpp"

namespace cuzk::server {

/// What the layers above know of the program.
struct Program {
    std::string version{}, commit{};
    RequestWriter write_request = nullptr;
};

/// Any thread may call it, once `watch_cards` has returned.
class Monitor {
public:
    Monitor(const config::Config& config, const Program& program);

    /// Call it before `watch_cards`, if the daemon uses TLS.
    void watch_expiry(const config::TlsExpiry& expiry) { tls_expiry_ = expiry; }
    /// Call it once the devices are open, and before all that follows.
    void watch_cards(const config::Devices& devices);
    /// Call it about once a second.
    void read_sensors() { sensors_->refresh(); }

    /// Returns the callbacks with which the engine feeds the log and this object. They only queue their lines.
    engine::Observer observer();
    void count_missed_deadline() { ++missed_deadlines_; }
    void count_forbidden_call() { ++forbidden_calls_; }

    const History& history() const { return history_; }
    DaemonReport report() const;
    /// Returns the records of the recent jobs, oldest first, and then those of the unfinished ones. Each is JSON.
    std::vector<std::string> records(const engine::Status& status) const;

private:
    const DaemonReport identity_;
    const bool writes_timing_lines_;
    History history_;
    Ledger ledger_;
    std::optional<config::TlsExpiry> tls_expiry_;
    std::optional<Sensors> sensors_;
    std::atomic<uint64_t> missed_deadlines_ = 0;
    std::atomic<uint64_t> forbidden_calls_ = 0;
};

}  // namespace cuzk::server
