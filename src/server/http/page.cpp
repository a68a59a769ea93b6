#include "server/http/page.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "page_files.hpp"

namespace cuzk::http {
namespace {

std::string digest_of(std::string_view text) {
    Sha256 hash;
    hash.update(as_bytes(text));
    return to_base64(hash.finish());
}

}  // namespace

std::string page_html() {
    std::string page(page_files::html);
    page.insert(page.find("</head>"), fmt::format("<style>{}</style>\n", page_files::css));
    page.insert(page.find("</body>"), fmt::format("<script type=\"module\">{}</script>\n", page_files::js));
    return page;
}

std::string page_policy() {
    return fmt::format(
        "default-src 'none'; connect-src 'self'; img-src data:; script-src 'sha256-{}'; style-src 'sha256-{}'",
        digest_of(page_files::js), digest_of(page_files::css));
}

}  // namespace cuzk::http
