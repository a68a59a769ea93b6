#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace cuzk::filecoin {

/// Where a decoder is, as a chain of stack frames: it costs nothing until an error needs it spelt out.
/// A path must not outlive its parent.
class FieldPath {
public:
    explicit FieldPath(std::string_view root) : name_(root) {}

    FieldPath member(std::string_view name) const { return {this, name, 0}; }
    FieldPath item(size_t index) const { return {this, {}, index}; }

    std::string text() const {
        std::string text;
        const FieldPath* step = this;
        for (; step->parent_ != nullptr; step = step->parent_) {
            text.insert(
                0, step->name_.empty() ? '[' + std::to_string(step->index_) + ']' : '.' + std::string(step->name_));
        }
        return text.insert(0, step->name_);
    }

    [[noreturn]] void reject(std::string_view problem) const { throw InputError(text().append(" ").append(problem)); }

    void check_length(uint64_t length, uint64_t expected) const {
        if (length != expected) reject("has " + std::to_string(length) + " items, not " + std::to_string(expected));
    }

private:
    FieldPath(const FieldPath* parent, std::string_view name, size_t index)
        : parent_(parent), name_(name), index_(index) {}

    const FieldPath* parent_ = nullptr;
    std::string_view name_;
    size_t index_ = 0;
};

}  // namespace cuzk::filecoin
