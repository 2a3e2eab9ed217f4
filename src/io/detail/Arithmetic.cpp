#include <io/detail/Lexer.hpp>
#include <io/detail/Scopes.hpp>

#include <muParser.h>

#include <cmath>
#include <mutex>
#include <numbers>

namespace halocline::detail
{
namespace
{

double truth(bool condition)
{
    return condition ? 1 : 0;
}

void defineFunctions(mu::Parser& parser)
{
    using std::numbers::pi;
    static constexpr std::pair<const char*, double (*)(double)> unary[] = {
        {"degToRad", [](double x) { return x * pi / 180; }},
        {"radToDeg", [](double x) { return x * 180 / pi; }},
        {"log", [](double x) { return std::log(x); }},
        {"cbrt", [](double x) { return std::cbrt(x); }},
        {"sqr", [](double x) { return x * x; }},
        {"magSqr", [](double x) { return x * x; }},
        {"mag", [](double x) { return std::abs(x); }},
        {"round", [](double x) { return std::round(x); }},
        {"floor", [](double x) { return std::floor(x); }},
        {"ceil", [](double x) { return std::ceil(x); }},
        {"sign", [](double x) { return x >= 0 ? 1.0 : -1.0; }},
        {"pos", [](double x) { return truth(x > 0); }},
        {"pos0", [](double x) { return truth(x >= 0); }},
        {"neg", [](double x) { return truth(x < 0); }},
        {"neg0", [](double x) { return truth(x <= 0); }},
        {"bool", [](double x) { return truth(std::abs(x) > 0.5); }}};
    for (const auto& [name, function] : unary)
    {
        parser.DefineFun(name, function);
    }
    parser.DefineFun("pi", +[] { return pi; });
    parser.DefineFun("pow", +[](double x, double y) { return std::pow(x, y); });
    parser.DefineFun("hypot", +[](double x, double y) { return std::hypot(x, y); });
    parser.DefineOprtChars("%");
    parser.DefineOprt("%", +[](double x, double y) { return std::fmod(x, y); }, mu::prMUL_DIV);
    parser.DefineInfixOprt("!", +[](double x) { return truth(std::abs(x) <= 0.5); });
    parser.DefineConst("true", 1);
    parser.DefineConst("false", 0);
}

} // namespace

std::vector<double> evaluateArithmetic(std::string expression, const FileLocation& where)
{
    expression.erase(expression.find_last_not_of(' ') + 1).erase(0, expression.find_first_not_of(' '));
    const auto refusal = [&](std::string_view cause)
    { return where.error(fmt::format("#eval of '{}': {}", expression.substr(0, 200), cause)); };

    constexpr std::string_view vectorCall = "vector(";
    const std::size_t open = vectorCall.size() - 1;
    const bool isVector =
        expression.starts_with(vectorCall) &&
        findClosing(std::string_view(expression).substr(open), ')') == expression.size() - open - 1;
    const std::string body =
        isVector ? expression.substr(open + 1, expression.size() - open - 2) : expression;
    if (body.find("vector") != std::string::npos)
    {
        throw refusal("arithmetic on vectors is not supported; write vector(x, y, z) of scalar expressions");
    }
    std::vector<double> results;
    try
    {
        // muParser keeps its locale in a static member.
        static std::mutex mutex;
        const std::scoped_lock lock(mutex);
        mu::Parser parser;
        parser.EnableOptimizer(false);
        defineFunctions(parser);
        parser.SetExpr(body);
        int count = 0;
        const double* values = parser.Eval(count);
        results.assign(values, values + count);
    }
    catch (const mu::ParserError& failure)
    {
        throw refusal(failure.GetMsg());
    }
    if (results.size() != (isVector ? 3U : 1U))
    {
        throw refusal(fmt::format("it gives {} values", results.size()));
    }
    if (!std::all_of(results.begin(), results.end(), [](double x) { return std::isfinite(x); }))
    {
        throw refusal("the result is not finite");
    }
    return results;
}

} // namespace halocline::detail
