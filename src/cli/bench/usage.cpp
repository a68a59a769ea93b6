#include "cli/bench/usage.hpp"

#include <malloc.h>

#include <ctime>
#include <fstream>

namespace cuzk::cli {
namespace {

/// A line of /proc/self/status, in bytes. 0 if there is none.
uint64_t process_figure(const std::string& name) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(name + ':')) return 1024 * std::stoull(line.substr(name.size() + 1));
    }
    return 0;
}

bool reset_high_water_mark() {
    std::ofstream control("/proc/self/clear_refs");
    control << "5" << std::flush;
    return control.good() && process_figure("VmHWM") != 0;
}

}  // namespace

trace::Seconds cpu_time() { return trace::Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

PeakMemory::PeakMemory() {
    malloc_trim(0);
    if (reset_high_water_mark()) return;
    sampled_ = process_figure("VmRSS");
    sampler_ = std::jthread([this](const std::stop_token& stopped) {
        while (!stopped.stop_requested()) {
            sampled_ = std::max(sampled_.load(), process_figure("VmRSS"));
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
    });
}

uint64_t PeakMemory::bytes() const { return sampler_.joinable() ? sampled_.load() : process_figure("VmHWM"); }

}  // namespace cuzk::cli
