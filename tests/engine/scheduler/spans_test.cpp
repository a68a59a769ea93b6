// Where the time of a job that is cut short is said to have gone.
#include "engine/scheduler/simulation.hpp"
#include "trace/stages.hpp"

namespace cuzk::test {
namespace {

std::string last_stage_if_cancelled_during(FakeProver::Work work) {
    Simulation simulation;
    const engine::Receipt receipt = simulation.prove(filecoin::CircuitId::parse("porep-32g"), "job");
    while (simulation.count(work) == 0) simulation.run_for(0.1);
    simulation.run_for(0.1);
    simulation.scheduler.cancel(receipt.job_id);
    std::vector<trace::Span> spans = simulation.reply("job").result.spans;
    const engine::Time end = simulation.reply("job").result.finished;
    std::erase_if(spans, [&](const trace::Span& span) { return span.end != end; });
    for (trace::Span& span : spans) span.start = std::max(span.start, end - std::chrono::milliseconds(90));
    return std::ranges::max(trace::stages(spans), {}, &trace::Stage::critical).name;
}

TEST(Spans, OfACancelledJobNameWhatWasUnderWay) {
    EXPECT_EQ(last_stage_if_cancelled_during(FakeProver::Work::load), "key.load");
    EXPECT_EQ(last_stage_if_cancelled_during(FakeProver::Work::quotient), "quotient");
}

}  // namespace
}  // namespace cuzk::test
