#pragma once

#include "engine/job.hpp"

namespace cuzk::engine {

enum class LogLevel : uint8_t { debug, info, warning, error };

/// A step has begun or ended.
struct StepEvent {
    std::string job_id;
    filecoin::ProofKind kind;
    std::vector<Activity> activities;  ///< The job's so far,
    size_t index;                      ///< of which this is the one.
    std::vector<trace::Span> spans;    ///< The step's, if it has ended.
};

/// What the engine tells its owner. Any member may be empty. They are called like all of the engine's callbacks.
struct Observer {
    /// One line, in which users' text has been through `quote`.
    std::function<void(LogLevel, const std::string& message)> log{};
    /// `done` of `total` points of a key have been read.
    std::function<void(filecoin::CircuitId, uint64_t done, uint64_t total)> key_progress{};
    /// `done` of a job's `total` steps have ended: a quotient for each partition, and then all the rest, whose end is
    /// the job's. Also called with 0, once the request has passed its check.
    std::function<void(const std::string& job_id, size_t done, size_t total)> job_progress{};
    /// For each partition that a step serves, while its job is unfinished.
    std::function<void(const StepEvent&)> step{};
    /// Once for each job, however it ended, before those who wait for it are told.
    OnResult job_finished{};
    /// The last device has been retired, and every job has failed. The process should exit with an error.
    std::function<void(const std::string& reason)> no_device_left{};
};

}  // namespace cuzk::engine
