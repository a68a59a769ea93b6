#pragma once

#include <string>

namespace cuzk::cli {

/// Prints what the doctor finds as it goes, and counts the problems.
class Findings {
public:
    void heading(std::string_view title);
    void good(std::string_view fact);
    /// Something that may be as the operator wants it.
    void note(std::string_view fact, std::string_view advice = {});
    void problem(std::string_view fact, std::string_view remedy);

    size_t problems() const { return problems_; }

private:
    bool has_heading_ = false;
    size_t problems_ = 0;
};

}  // namespace cuzk::cli
