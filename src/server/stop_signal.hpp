#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace cuzk::server {

/// Why and when the daemon stops. The first SIGTERM or SIGINT asks it to; the second ends the process at once.
class StopSignal {
public:
    /// Must come before any other thread starts, because threads inherit which signals are blocked.
    StopSignal();
    StopSignal(const StopSignal&) = delete;
    StopSignal& operator=(const StopSignal&) = delete;
    ~StopSignal();

    /// Asks as a signal would. Any thread may call it.
    void request(std::string reason);

    /// Returns the first reason given.
    std::string wait();

private:
    std::mutex mutex_;
    std::condition_variable requested_;
    std::optional<std::string> reason_;  // Guarded by mutex_.
    std::jthread watcher_;
};

}  // namespace cuzk::server
