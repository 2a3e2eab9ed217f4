#include <io/detail/Pattern.hpp>

#include <core/Error.hpp>

#include <boost/regex.hpp>

namespace halocline::detail
{

// Boost's matcher gives up on a runaway expression, where the standard one would never return.
class Pattern
{
public:
    boost::regex expression;
    bool inverted;
};

std::shared_ptr<const Pattern> compilePattern(const std::string& text)
{
    if (text.find_first_of(".*+?()|[]{}\\^$") == std::string::npos)
    {
        return nullptr;
    }
    constexpr std::size_t longest = 4096;
    if (text.size() > longest)
    {
        throw Error("a pattern of {} characters is over the limit of {}", text.size(), longest);
    }
    const bool inverted = text.starts_with("(?!)");
    try
    {
        return std::make_shared<Pattern>(Pattern{boost::regex(text.substr(inverted ? 4 : 0)), inverted});
    }
    catch (const std::runtime_error& failure)
    {
        throw Error("\"{}\" is no regular expression: {}", text, failure.what());
    }
}

bool fits(const Pattern& pattern, std::string_view name)
{
    try
    {
        return boost::regex_match(name.data(), name.data() + name.size(), pattern.expression) !=
               pattern.inverted;
    }
    catch (const std::runtime_error&)
    {
        throw Error("the pattern \"{}\" is too complex to match with '{}'", pattern.expression.str(), name);
    }
}

} // namespace halocline::detail
