#pragma once

#include <string>

namespace cuzk::trace {

/// An NVTX range of the calling thread, which Nsight shows. Without a profiler it costs a test of a pointer.
class ProfilerRange {
public:
    explicit ProfilerRange(const std::string& name);
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;
    ~ProfilerRange();
};

}  // namespace cuzk::trace
