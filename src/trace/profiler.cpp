#include "trace/profiler.hpp"

#include <nvtx3/nvToolsExt.h>

namespace cuzk::trace {

ProfilerRange::ProfilerRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
ProfilerRange::~ProfilerRange() { nvtxRangePop(); }

}  // namespace cuzk::trace
