// Comparisons, for people.
#pragma once

#include "cli/bench/comparison.hpp"

namespace cuzk::cli {

/// One sentence: how the whole job changed, and in which stage most.
std::string verdict(const Comparison& comparison);

/// The verdict, the stages that matter, and what differed between the runs.
void print(const Comparison& comparison);

}  // namespace cuzk::cli
