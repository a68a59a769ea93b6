#include "cli/bench/comparison_report.hpp"

#include <fmt/format.h>

#include "server/text.hpp"

namespace cuzk::cli {
namespace {

constexpr std::string_view row = "{:<14} {:>17} {:>17} {:>9} {:>8}{}";

std::string cell(const Sample& sample) {
    return sample.size > 1 ? fmt::format("{:.3f} ± {:.3f}", sample.mean, sample.deviation)
                           : fmt::format("{:.3f}        ", sample.mean);
}

void print(const Change& change) {
    const char* mark = !change.exceeds_noise() ? "" : change.seconds() > 0 ? "  slower" : "  faster";
    fmt::println(row, server::one_line(change.name), cell(change.before), cell(change.after),
                 fmt::format("{:+.3f}", change.seconds()), change.noise ? fmt::format("{:.3f}", *change.noise) : "?",
                 mark);
}

std::string describe(const Change& change) {
    return fmt::format("{:.3f} s ({:.1f}%) {}", std::abs(change.seconds()), std::abs(change.percent()),
                       change.seconds() > 0 ? "slower" : "faster");
}

}  // namespace

std::string verdict(const Comparison& comparison) {
    const Change& whole = comparison.whole;
    const Change& largest = comparison.stages.front();
    const std::string stage = fmt::format("{} ({:+.3f} s)", server::one_line(largest.name), largest.seconds());
    if (!whole.noise) return fmt::format("{}, most in {}; without --repeat, that may be noise", describe(whole), stage);
    if (whole.exceeds_noise())
        return describe(whole) + (largest.exceeds_noise() ? ", most in " + stage : ", in no one stage");
    if (comparison.sustained && comparison.sustained->exceeds_noise())
        return describe(*comparison.sustained) + " when sustained, and unchanged alone";
    if (largest.exceeds_noise()) return fmt::format("the whole job is within noise, but not {}", stage);
    return "no change beyond noise";
}

void print(const Comparison& comparison) {
    fmt::println("{}\n", verdict(comparison));
    fmt::println(row, "critical path", "before, s", "after, s", "change", "noise", "");
    for (const Change& stage : comparison.stages) {
        if (std::max(stage.before.mean, stage.after.mean) >= 0.0005) print(stage);
    }
    print(comparison.whole);
    if (comparison.sustained) print(*comparison.sustained);

    fmt::println("\n{}", comparison.differences.empty() ? "same build, settings and hardware" : "what differed:");
    const auto shown = [](const std::string& value) { return value.empty() ? "unset" : server::one_line(value); };
    for (const auto& [name, before, after] : comparison.differences)
        fmt::println("  {}: {} -> {}", server::one_line(name), shown(before), shown(after));
}

}  // namespace cuzk::cli
