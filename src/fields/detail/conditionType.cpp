#include <fields/detail/conditionType.hpp>

#include <fields/detail/coded.hpp>

#include <algorithm>

namespace halocline::detail
{

std::string conditionType(const Dictionary& entry, const std::vector<std::string>& types)
{
    TokenStream tokens = entry.stream("type");
    if (tokens.peek().text.starts_with("coded"))
    {
        throw tokens.error(refusalOfCodedCondition(entry));
    }
    if (tokens.peek().is("groovyBC") && std::ranges::count(types, "groovyBC") == 0)
    {
        throw tokens.error(
            "groovyBC is not supported. exprFixedValue takes its valueExpression, as valueExpr");
    }
    std::string type = tokens.choose("boundary condition", types);
    entry.audit();
    // What a change of type usually leaves behind. A condition that does not read one of these has no use for
    // it in OpenFOAM either, or only in a compressible solver.
    entry.ignore({"value", "inletValue", "phi", "U", "rho", "psi", "gamma", "libs", "patchType"});
    return type;
}

} // namespace halocline::detail
