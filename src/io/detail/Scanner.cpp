#include <io/detail/Scanner.hpp>

#include <algorithm>
#include <cmath>

namespace halocline::detail
{

void Scanner::skipTo(const char* place)
{
    line = static_cast<int>(
        std::min<std::int64_t>(line + std::count(at, place, '\n'), std::numeric_limits<int>::max()));
    at = place;
}

bool Scanner::skipComment()
{
    if (peek(1) == '/')
    {
        at += std::min(rest().find_first_of("\r\n"), rest().size()) - 1;
        return true;
    }
    if (peek(1) != '*')
    {
        return false;
    }
    const std::size_t close = rest().find("*/", 2);
    if (close == std::string_view::npos)
    {
        throw error("this comment's '/*' is never closed");
    }
    skipTo(at + close + 1);
    return true;
}

double Scanner::underflowed(const char* stop) const
{
    const std::string text(at, stop);
    const double value = std::strtod(text.c_str(), nullptr);
    if (std::abs(value) >= 1)
    {
        throw error(fmt::format("the number {} is too large", text.substr(0, 40)));
    }
    return value;
}

} // namespace halocline::detail
