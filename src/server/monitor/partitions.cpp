#include "server/monitor/partitions.hpp"

namespace cuzk::server {

PartitionProgress progress_of(size_t partition, std::span<const engine::Activity> activities) {
    using Kind = engine::Activity::Kind;
    using State = PartitionProgress::State;
    PartitionProgress progress;
    trace::Seconds on_device{};
    for (const engine::Activity& activity : activities) {
        if (activity.partition != partition) continue;
        const trace::Seconds time = activity.end.value_or(activity.start) - activity.start;
        if (activity.kind == Kind::solving) {
            progress = {.state = activity.succeeded ? State::synthesized : State::synthesizing};
            if (activity.succeeded) progress.synthesis = time;
        } else if (activity.device) {
            if (activity.kind != Kind::early_sums) progress.state = State::on_device;
            on_device += time / activity.shared_by;
            if (activity.kind == Kind::sums && activity.succeeded) progress.device = on_device;
        } else if (activity.kind == Kind::verification && activity.succeeded) {
            progress.state = State::done;
        }
    }
    return progress;
}

}  // namespace cuzk::server
