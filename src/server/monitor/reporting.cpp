#include "server/monitor/reporting.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <cmath>

#include "log/log.hpp"

namespace cuzk::server {
namespace {

using engine::DeviceReport;
using engine::KindReport;
using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Families of metrics, each declared and then filled.
class Page {
public:
    void family(MetricType type, const std::string& name, const std::string& help) {
        families_.push_back({"cuzk_" + name, help, type, {}});
    }

    /// The number is the value, or the sum of a summary or histogram.
    template <class Number>
    prometheus::ClientMetric& add(Labels labels, Number number) {
        prometheus::ClientMetric& metric = families_.back().metric.emplace_back();
        metric.label = std::move(labels);
        metric.counter.value = metric.gauge.value = metric.untyped.value = metric.summary.sample_sum =
            metric.histogram.sample_sum = static_cast<double>(number);
        return metric;
    }

    void add(Labels labels, const Histogram& histogram) {
        auto& metric = add(std::move(labels), histogram.sum()).histogram;
        for (size_t i = 0; i < histogram.counts().size(); ++i) {
            metric.sample_count += histogram.counts()[i];
            metric.bucket.push_back(
                {metric.sample_count, i < histogram.bounds().size() ? histogram.bounds()[i] : INFINITY});
        }
    }

    template <class Number>
    void single(MetricType type, const std::string& name, const std::string& help, Number number) {
        family(type, name, help);
        add({}, number);
    }

    std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

private:
    std::vector<prometheus::MetricFamily> families_;
};

constexpr MetricType counter = MetricType::Counter;
constexpr MetricType gauge = MetricType::Gauge;

Labels kind_label(filecoin::ProofKind kind) {
    std::string name(status_name(kind));
    std::ranges::replace(name, '-', '_');
    return {{"proof_kind", name}};
}

Labels kind_label_and(filecoin::ProofKind kind, const std::string& label, std::string_view value) {
    Labels labels = kind_label(kind);
    labels.push_back({label, std::string(value)});
    return labels;
}

void add_daemon(Page& page, const engine::Status& status, const DaemonReport& daemon) {
    page.family(gauge, "build_info", "Always 1. The labels name the build.");
    page.add({{"version", daemon.version}, {"commit", daemon.commit}}, 1);
    page.single(gauge, "uptime_seconds", "Time since the daemon started.", status.uptime.count());
    page.single(gauge, "start_time_seconds", "When this process started, since 1970.", daemon.start_time.count());
    page.single(gauge, "draining", "1 once the daemon has begun to stop.", !status.serving);
    page.single(gauge, "test_keys_allowed", "1 if the daemon accepts keys whose proofs the chain rejects.",
                daemon.allows_test_keys);
    if (daemon.tls_remaining) {
        page.single(gauge, "tls_remaining_seconds", "Time until the TLS certificate or its authority expires.",
                    daemon.tls_remaining->count());
    }
    page.single(counter, "deadlines_missed_total", "Prove calls that passed their caller's deadline.",
                daemon.missed_deadlines);
    page.single(counter, "calls_forbidden_total", "Calls to which the caller had no right.", daemon.forbidden_calls);
    page.single(counter, "log_lines_lost_total", "Lines that the log's file or pipe did not take.", log::lost_lines());
    page.single(counter, "records_lost_total", "Job records and folders of evidence that could not be written.",
                daemon.lost_records);
}

void add_readiness(Page& page, const Readiness& readiness) {
    page.family(gauge, "ready", "1 if a proof of this kind would succeed now. Only the kinds that are served appear.");
    for (const auto kind : filecoin::all_kinds) {
        if (readiness.of(kind).is_served) page.add(kind_label(kind), readiness.of(kind).is_ready());
    }
    page.single(gauge, "serving", "1 if the daemon serves some kind, and is ready for all that it serves.",
                readiness.is_ready());
}

void add_jobs(Page& page, const engine::Status& status) {
    const auto total = [&](auto KindReport::* member) {
        uint64_t sum = 0;
        for (const KindReport& kind : status.kinds) sum += kind.*member;
        return sum;
    };
    const auto by_kind = [&](const std::string& name, const std::string& help, uint64_t KindReport::* member) {
        // Two names are the Rust daemon's, and lack the ending that a counter must have.
        page.family(name.ends_with("_total") ? counter : MetricType::Untyped, name, help);
        for (const auto kind : filecoin::all_kinds) page.add(kind_label(kind), status.of(kind).*member);
    };
    page.single(counter, "proofs_completed_total", "Proofs verified and returned.", total(&KindReport::completed));
    page.single(counter, "proofs_failed_total", "Jobs that failed.", total(&KindReport::failed));
    by_kind("proofs_completed", "Proofs verified and returned, by kind.", &KindReport::completed);
    by_kind("proofs_failed", "Jobs that failed, by kind.", &KindReport::failed);
    by_kind("proofs_cancelled_total", "Jobs cancelled or abandoned by their callers.", &KindReport::cancelled);
    by_kind("proofs_refused_total", "Requests for which the queue had no room.", &KindReport::refused);
    page.family(MetricType::Summary, "proof_duration_seconds", "From a request's first byte to a verified proof.");
    for (const auto kind : filecoin::all_kinds) {
        page.add(kind_label(kind), status.of(kind).total_seconds.count()).summary.sample_count =
            status.of(kind).completed;
    }
    page.single(gauge, "queue_depth", "Jobs that have not begun.", total(&KindReport::pending));
    page.single(gauge, "parked_jobs", "Jobs that wait for room in the queue.", total(&KindReport::parked));
    page.single(gauge, "running_jobs", "Jobs under way.", total(&KindReport::running));
    page.single(gauge, "stored_results", "Finished jobs that can still be awaited.", status.stored_results);
}

void add_queues(Page& page, const engine::Status& status) {
    page.family(gauge, "jobs", "Unfinished jobs.");
    for (const auto kind : filecoin::all_kinds) {
        const KindReport& jobs = status.of(kind);
        page.add(kind_label_and(kind, "state", "parked"), jobs.parked);
        page.add(kind_label_and(kind, "state", "queued"), jobs.pending - jobs.parked);
        page.add(kind_label_and(kind, "state", "running"), jobs.running);
    }
    page.family(gauge, "oldest_job_seconds", "The age of the oldest unfinished job, or 0 if there is none.");
    for (const auto kind : filecoin::all_kinds) {
        trace::Seconds oldest{};
        for (const engine::JobReport& job : status.jobs) {
            if (job.kind == kind) oldest = std::max(oldest, job.age);
        }
        page.add(kind_label(kind), oldest.count());
    }
}

void add_cards(Page& page, const std::vector<DeviceReport>& devices, const std::vector<CardReading>& cards) {
    page.family(gauge, "device_info", "Always 1. The labels name the card.");
    for (size_t i = 0; i < cards.size(); ++i)
        page.add({{"device", std::to_string(i)}, {"model", devices[i].hardware.name}, {"uuid", cards[i].uuid}}, 1);
    const auto by_card = [&](const std::string& name, const std::string& help, auto CardReading::* figure) {
        page.family(gauge, name, help);
        for (size_t i = 0; i < cards.size(); ++i) {
            if (cards[i].*figure) page.add({{"device", std::to_string(i)}}, *(cards[i].*figure));
        }
    };
    by_card("device_power_watts", "What the whole card draws.", &CardReading::watts);
    by_card("device_temperature_celsius", "The temperature of the card's processor.", &CardReading::celsius);
}

void add_devices(Page& page, const std::vector<DeviceReport>& devices) {
    const auto by_device = [&](MetricType type, const std::string& name, const std::string& help, const auto& read) {
        page.family(type, name, help);
        for (size_t i = 0; i < devices.size(); ++i) page.add({{"device", std::to_string(i)}}, read(devices[i]));
    };
    page.single(gauge, "gpu_workers", "Devices in service.",
                std::ranges::count(devices, false, &DeviceReport::retired));
    by_device(counter, "device_busy_seconds_total", "Time spent proving.",
              [](const DeviceReport& device) { return device.busy.count(); });
    by_device(counter, "device_bad_proofs_total", "Proofs that failed verification and were not returned.",
              [](const DeviceReport& device) { return device.bad_proofs; });
    by_device(gauge, "device_retired", "1 if the device has failed for good.",
              [](const DeviceReport& device) { return device.retired; });
    by_device(gauge, "device_vram_held_bytes", "Card memory that the daemon holds.",
              [](const DeviceReport& device) { return device.hardware.vram_held; });
    by_device(gauge, "device_vram_free_bytes", "Card memory that no process holds.",
              [](const DeviceReport& device) { return device.hardware.vram_free; });
}

void add_memory(Page& page, const engine::Status& status) {
    page.single(gauge, "memory_budget_bytes", "Host memory that keys and jobs may take.", status.memory.budget);
    page.family(gauge, "memory_used_bytes", "Host memory reserved from the budget.");
    page.add({{"use", "keys"}}, status.memory.keys);
    page.add({{"use", "queued"}}, status.memory.queued);
    page.add({{"use", "working"}}, status.memory.working);
}

void add_keys(Page& page, const engine::Status& status) {
    constexpr std::array forms = {"plain", "prepared_v1", "prepared_v2"};
    page.family(gauge, "key_info", "1 for each open key. The labels give its form.");
    for (const engine::KeyReport& key : status.keys) {
        if (key.tier == engine::KeyReport::Tier::loading) continue;
        page.add({{"circuit", key.circuit.name()}, {"form", forms.at(static_cast<size_t>(key.form))}}, 1);
    }
    page.family(gauge, "key_bytes", "Memory that a loaded key holds.");
    for (const engine::KeyReport& key : status.keys) {
        page.add({{"circuit", key.circuit.name()}, {"place", "host"}}, key.host_bytes);
        page.add({{"circuit", key.circuit.name()}, {"place", "card"}}, key.card_bytes);
    }
    page.single(counter, "key_loads_total", "Keys loaded, counting each device.", status.key_loads);
    page.single(counter, "key_evictions_total", "Keys unloaded.", status.key_evictions);
    page.single(counter, "key_read_failures_total", "Reads of a key that was missing, damaged or on a stalled disk.",
                status.failed_key_reads);
}

/// Failures and whole jobs appear from the start, as zeros, or else Prometheus would miss the first of them.
void add_tallies(Page& page, Tallies tallies) {
    page.family(counter, "job_failures_total", "Jobs that failed, by cause.");
    for (const auto kind : filecoin::all_kinds) {
        for (const engine::Cause cause : engine::all_causes)
            page.add(kind_label_and(kind, "cause", name(cause)), tallies[kind].failures[cause]);
    }
    page.family(MetricType::Histogram, "job_seconds", "From a request's first byte to a verified proof.");
    for (const auto& [kind, tally] : tallies) page.add(kind_label(kind), tally.whole_jobs);
    page.family(MetricType::Histogram, "stage_seconds", "The time that a completed job spent in a stage.");
    for (const auto& [kind, tally] : tallies) {
        for (const auto& [stage, histogram] : tally.stages) page.add(kind_label_and(kind, "stage", stage), histogram);
    }
}

}  // namespace

std::string_view status_name(filecoin::ProofKind kind) {
    switch (kind) {
        case filecoin::ProofKind::porep: return "porep-c2";
        case filecoin::ProofKind::snap: return "snap-update";
        case filecoin::ProofKind::window_post: return "window-post";
        case filecoin::ProofKind::winning_post: return "winning-post";
    }
    filecoin::unknown_kind();
}

std::string metrics_text(const engine::Status& status, const History& history, const Readiness& readiness,
                         const DaemonReport& daemon) {
    Page page;
    add_daemon(page, status, daemon);
    add_readiness(page, readiness);
    add_jobs(page, status);
    add_queues(page, status);
    add_devices(page, status.devices);
    add_cards(page, status.devices, daemon.cards);
    add_memory(page, status);
    add_keys(page, status);
    add_tallies(page, history.tallies());
    return page.text();
}

}  // namespace cuzk::server
