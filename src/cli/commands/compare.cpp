#include <fmt/format.h>

#include <charconv>

#include "base/bytes.hpp"
#include "cli/bench/comparison_report.hpp"
#include "cli/command.hpp"

namespace cuzk::cli {
namespace {

constexpr Flag before{"BEFORE", "FILE", "What cuzk bench --json wrote", true};
constexpr Flag after{"AFTER", "FILE", "The same, after the change", true};
constexpr Flag fail_over{"--fail-over", "PERCENT", "Exit with 1 if the job is slower by more than this"};

double parse_percent(std::string_view text) {
    const std::string_view digits = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
    double percent = -1;
    const char* end = std::from_chars(digits.begin(), digits.end(), percent).ptr;
    if (end != digits.end() || !(percent >= 0)) throw InputError(quote(text) + " is not a percentage such as 2.5");
    return percent;
}

void compare(const Arguments& arguments) {
    const std::optional<double> limit = arguments.get(fail_over, parse_percent);
    const BenchResult earlier = BenchResult::read(*arguments.text(before));
    const Comparison comparison(earlier, BenchResult::read(*arguments.text(after)));
    print(comparison);
    if (const Change* slowdown = limit ? comparison.slowdown_over(*limit) : nullptr) {
        throw std::runtime_error(
            fmt::format("{} is {:.1f}% slower, and the limit is {}%{}", slowdown->name, slowdown->percent(), *limit,
                        slowdown->exceeds_noise() ? "" : "; that may be noise, so raise --repeat"));
    }
}

}  // namespace

Command compare_command() {
    return {"compare",
            "Say which stage changed between two benchmarks, and whether that is more than noise",
            "cuzk compare before.json after.json --fail-over 3",
            {{before, after, fail_over}},
            compare};
}

}  // namespace cuzk::cli
