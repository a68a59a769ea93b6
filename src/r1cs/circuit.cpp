#include "r1cs/circuit.hpp"

namespace cuzk::r1cs {

std::vector<Run> Circuit::aux_order() const {
    std::vector<Run> runs;
    for (const Instance& instance : instances) {
        for (const Run& run : template_of(instance).aux) runs.push_back({slot(instance, run.first), run.count});
    }
    return runs;
}

uint64_t Circuit::nonzeros() const {
    uint64_t terms = 0;
    for (const Instance& instance : instances) terms += template_of(instance).terms.size();
    return terms - inputs.size();
}

}  // namespace cuzk::r1cs
