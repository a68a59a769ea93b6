// The engine's state and events as operators see them.
#pragma once

#include "engine/observer.hpp"
#include "engine/status.hpp"
#include "server/monitor/history.hpp"
#include "server/monitor/readiness.hpp"
#include "server/monitor/sensors.hpp"

namespace cuzk::server {

/// What a daemon knows of itself, beside its engine's status.
struct DaemonReport {
    std::string host{}, version{}, commit{};
    trace::Seconds start_time{};  ///< Since 1970.
    bool allows_test_keys = false;
    std::optional<trace::Seconds> tls_remaining{};  ///< Until the certificate expires. Empty without TLS.
    std::vector<CardReading> cards{};               ///< One for each device.
    uint64_t missed_deadlines = 0;
    uint64_t forbidden_calls = 0;
    uint64_t lost_records = 0;
};

/// Returns "porep-c2", "snap-update", "window-post" or "winning-post", as in the Rust daemon's status.
std::string_view status_name(filecoin::ProofKind kind);

/// Returns all metrics in Prometheus's text format. No label holds anything that a caller chose.
std::string metrics_text(const engine::Status& status, const History& history, const Readiness& readiness,
                         const DaemonReport& daemon = {});

}  // namespace cuzk::server
