#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "trace/perfetto.hpp"
#include "trace/stages.hpp"

namespace cuzk::trace {
namespace {

using testing::ElementsAre;
using testing::Pair;

Span span(std::string name, int start, int end, Rank rank = Rank::host, std::string track = {}) {
    const auto at = [](int seconds) { return Clock::time_point(std::chrono::seconds(seconds)); };
    return {std::move(name), {}, std::move(track), at(start), at(end), rank};
}

std::map<std::string, double> path_of(const std::vector<Span>& spans) {
    std::map<std::string, double> path;
    for (const Stage& stage : stages(spans)) path[stage.name] = stage.critical.count();
    return path;
}

TEST(CriticalPath, RunsThroughTheDeviceWhileItWorks) {
    const std::vector spans = {span("job", 0, 20, Rank::job_frame),
                               span("witness", 0, 4),
                               span("witness", 4, 8),
                               span("quotient", 4, 20, Rank::device_frame),
                               span("msm", 4, 20, Rank::device),
                               span("stream", 10, 13, Rank::device),
                               span("copy", 5, 13, Rank::aside)};
    EXPECT_THAT(path_of(spans), ElementsAre(Pair("copy", 0), Pair("msm", 13), Pair("stream", 3), Pair("unaccounted", 0),
                                            Pair("witness", 4)));
    EXPECT_EQ(stages(spans).front().total.count(), 8);
}

TEST(CriticalPath, DoesNotLetHostWorkHideAGapOnTheDevice) {
    EXPECT_THAT(
        path_of({span("quotient", 0, 10, Rank::device_frame), span("witness", 0, 10), span("copy", 0, 14, Rank::aside),
                 span("msm", 4, 10, Rank::device), span("verify", 15, 16)}),
        ElementsAre(Pair("copy", 0), Pair("msm", 6), Pair("unaccounted", 9), Pair("verify", 1), Pair("witness", 0)));
}

TEST(CriticalPath, OfAnySpansIsTheOneFoundSecondBySecond) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::vector<Span> spans = {span("job", 0, 60, Rank::job_frame)};
        std::map<std::string, double> expected = {{"unaccounted", 0}};
        for (int start = 0; start < 40; start += 1 + static_cast<int>(random() % 8)) {
            const auto rank = static_cast<Rank>(2 + random() % 7);
            spans.push_back(span(std::to_string(start), start, start + static_cast<int>(random() % 20), rank));
            if (!is_frame(rank)) expected[spans.back().name] = 0;
        }
        for (int second = 0; second < 60; ++second) {
            const Clock::time_point now = span("", second, second).start;
            const Span* top = &spans.front();
            for (const Span& other : spans) {
                if (other.start <= now && now < other.end && other.rank >= top->rank) top = &other;
            }
            ++expected[is_frame(top->rank) ? "unaccounted" : top->name];
        }
        std::ranges::shuffle(spans, random);
        ASSERT_EQ(path_of(spans), expected) << "round " << round;
    }
}

TEST(Perfetto, GivesEachTrackAThreadOnWhichSpansNest) {
    const std::vector<TracedJob> jobs = {
        {"a\"\n\xff",
         {span("inner", 5, 6, Rank::host, "card"), span("outer", 5, 9, Rank::host, "card"), span("queue", 3, 5)}},
        {"b", {span("crossing", 8, 12, Rank::host, "card")}}};
    std::map<int, std::string> threads;
    std::vector<std::string> slices;
    for (const auto trace = nlohmann::json::parse(perfetto_json(jobs)); const auto& event : trace["traceEvents"]) {
        if (event["name"] == "thread_name") threads[event["tid"]] = event["args"]["name"];
        if (event["ph"] != "X") continue;
        slices.push_back(std::string(event["name"]) + " " + event["ts"].dump() + "+" + event["dur"].dump() + " on " +
                         threads.at(event["tid"]));
    }
    EXPECT_THAT(slices,
                ElementsAre("queue 0.0+2000000.0 on job a\"\n\uFFFD", "outer 2000000.0+4000000.0 on card",
                            "inner 2000000.0+1000000.0 on card", "crossing 5000000.0+4000000.0 on card, lane 2"));
}

}  // namespace
}  // namespace cuzk::trace
