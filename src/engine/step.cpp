#include "engine/step.hpp"

#include "base/error.hpp"

namespace cuzk::engine {

std::optional<Failure> Step::attempt(const Pause& pause) try {
    run(pause);
    return std::nullopt;
} catch (const Abandoned&) {
    return Failure{Failure::Cause::abandoned, "the work was abandoned"};
} catch (const OutOfMemory& error) {
    return Failure{Failure::Cause::out_of_memory, error.what()};
} catch (const std::bad_alloc&) {
    return Failure{Failure::Cause::out_of_memory, "the host is out of memory"};
} catch (const DeviceLost& error) {
    return Failure{Failure::Cause::device_lost, error.what()};
} catch (const DeviceError& error) {
    return Failure{Failure::Cause::device_error, error.what()};
} catch (const std::exception& error) {
    return Failure{Failure::Cause::other, error.what()};
}

}  // namespace cuzk::engine
