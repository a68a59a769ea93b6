#include "filecoin/opening.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace cuzk::filecoin {

void check_position(std::string_view what, const Opening& opening, uint64_t challenged) {
    if (opening.path.position != challenged) {
        throw InputError(fmt::format("{} opens node {}, not node {}", what, opening.path.position, challenged));
    }
}

void check_root(std::string_view what, const Fr& reached, std::string_view root_name, const Fr& root) {
    if (reached != root) throw InputError(fmt::format("{} does not lead to {}", what, root_name));
}

}  // namespace cuzk::filecoin
