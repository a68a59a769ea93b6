#include "base/error.hpp"

#include <fmt/format.h>

namespace cuzk {

void report_bug(std::string_view expectation, const std::source_location& where) {
    const std::string_view path = where.file_name();
    throw std::logic_error(fmt::format("internal error at {}:{}: expected that {}", path.substr(path.rfind('/') + 1),
                                       where.line(), expectation));
}

}  // namespace cuzk
