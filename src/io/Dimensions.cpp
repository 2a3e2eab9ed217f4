#include <io/Dimensions.hpp>
#include <io/detail/Units.hpp>

#include <array>
#include <bit>
#include <charconv>
#include <ostream>
#include <utility>

namespace halocline
{
namespace
{

using Exponents = std::array<double, 7>;

Dimensions addExponents(const Dimensions& a, const Dimensions& b, double factor)
{
    auto sum = std::bit_cast<Exponents>(a);
    const auto added = std::bit_cast<Exponents>(b);
    for (std::size_t i = 0; i < sum.size(); ++i)
    {
        sum[i] += factor * added[i];
    }
    return std::bit_cast<Dimensions>(sum);
}

std::optional<Dimensions> unitNamed(std::string_view name)
{
    static constexpr std::pair<std::string_view, Dimensions> units[] = {{"1", {}},
                                                                        {"kg", {1}},
                                                                        {"m", {0, 1}},
                                                                        {"s", {0, 0, 1}},
                                                                        {"K", {0, 0, 0, 1}},
                                                                        {"mol", {0, 0, 0, 0, 1}},
                                                                        {"A", {0, 0, 0, 0, 0, 1}},
                                                                        {"cd", {0, 0, 0, 0, 0, 0, 1}},
                                                                        {"Hz", {0, 0, -1}},
                                                                        {"N", {1, 1, -2}},
                                                                        {"Pa", {1, -1, -2}},
                                                                        {"J", {1, 2, -2}},
                                                                        {"W", {1, 2, -3}}};
    for (const auto& [symbol, dimensions] : units)
    {
        if (symbol == name)
        {
            return dimensions;
        }
    }
    return std::nullopt;
}

} // namespace

Dimensions operator*(const Dimensions& a, const Dimensions& b)
{
    return addExponents(a, b, 1);
}

Dimensions operator/(const Dimensions& a, const Dimensions& b)
{
    return addExponents(a, b, -1);
}

Dimensions pow(const Dimensions& base, double exponent)
{
    return addExponents({}, base, exponent);
}

std::string toString(const Dimensions& dimensions)
{
    std::string text;
    for (const double exponent : std::bit_cast<Exponents>(dimensions))
    {
        text += fmt::format("{}{}", text.empty() ? '[' : ' ', exponent);
    }
    return text + ']';
}

std::ostream& operator<<(std::ostream& stream, const Dimensions& dimensions)
{
    return stream << toString(dimensions);
}

std::optional<Dimensions> detail::parseUnits(std::string_view text)
{
    Dimensions product;
    double sign = 1;
    while (!text.empty())
    {
        const std::size_t length = std::min(text.find_first_of(" */^"), text.size());
        if (length == 0)
        {
            sign = text[0] == '/' ? -1 : sign;
            text.remove_prefix(1);
            continue;
        }
        const auto unit = unitNamed(text.substr(0, length));
        if (!unit)
        {
            return std::nullopt;
        }
        text.remove_prefix(length);
        double exponent = 1;
        if (text.starts_with('^'))
        {
            const auto [end, failure] = std::from_chars(text.data() + 1, text.data() + text.size(), exponent);
            if (failure != std::errc())
            {
                return std::nullopt;
            }
            text.remove_prefix(end - text.data());
        }
        product = addExponents(product, *unit, std::exchange(sign, 1) * exponent);
    }
    return product;
}

} // namespace halocline
