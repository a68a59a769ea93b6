#include "server/monitor/monitor.hpp"

#include "base/host_name.hpp"
#include "config/engine_log.hpp"
#include "server/monitor/job_record.hpp"
#include "server/monitor/timing_lines.hpp"

namespace cuzk::server {

Monitor::Monitor(const config::Config& config, const Program& program)
    : identity_{.host = host_name(),
                .version = program.version,
                .commit = program.commit,
                .start_time = std::chrono::system_clock::now().time_since_epoch(),
                .allows_test_keys = config.engine.keys.test_keys || config.engine.keys.test_key_seed},
      writes_timing_lines_(config.timing_lines),
      ledger_(config, program.write_request) {}

void Monitor::watch_cards(const config::Devices& devices) {
    std::vector<std::string> uuids;
    for (const auto& device : devices) {
        const std::optional<int> ordinal = device->status().ordinal;
        uuids.push_back(ordinal ? cuda::card_uuid(*ordinal) : "");
    }
    sensors_.emplace(uuids);
}

engine::Observer Monitor::observer() {
    engine::Observer observer{.log = config::log_engine_message, .job_log = log_job_line};
    observer.job_finished = [this](const engine::Result& result) {
        ledger_.add(result);
        const auto job = history_.add(result);
        if (writes_timing_lines_) log::timing(timing_line(*job));
    };
    if (!writes_timing_lines_) return observer;
    observer.step = [origin = trace::Clock::now()](const engine::StepEvent& event) {
        for (std::string& line : timing_lines(event, origin)) log::timing(std::move(line));
    };
    return observer;
}

DaemonReport Monitor::report() const {
    DaemonReport report = identity_;
    if (tls_expiry_) report.tls_remaining = tls_expiry_->remaining();
    report.cards = sensors_->readings();
    report.missed_deadlines = missed_deadlines_;
    report.forbidden_calls = forbidden_calls_;
    report.lost_records = ledger_.losses();
    return report;
}

std::vector<std::string> Monitor::records(const engine::Status& status) const {
    std::vector<std::string> records = ledger_.recent();
    for (const engine::JobReport& job : status.jobs) records.push_back(json_text(record_of(job)));
    return records;
}

}  // namespace cuzk::server
