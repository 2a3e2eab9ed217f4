#include <finiteVolume/Schemes.hpp>

namespace halocline
{
namespace
{

class SteadyState : public DdtScheme
{
public:
    SteadyState(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    int nOldTimes() const override { return 0; }
    Coefficients coefficients(const Time& /*time*/, bool /*hasOldOldTime*/) const override { return {}; }
};

class Euler : public DdtScheme
{
public:
    Euler(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    int nOldTimes() const override { return 1; }

    Coefficients coefficients(const Time& time, bool /*hasOldOldTime*/) const override
    {
        const auto rate = static_cast<scalar>(1 / time.deltaT());
        return {rate, rate, 0};
    }
};

/// The slope of the parabola through three times; its first step is Euler's.
class Backward : public Euler
{
public:
    using Euler::Euler;

    int nOldTimes() const override { return 2; }

    Coefficients coefficients(const Time& time, bool hasOldOldTime) const override
    {
        if (!hasOldOldTime)
        {
            return Euler::coefficients(time, false);
        }
        const double both = time.deltaT() + time.deltaT0();
        const auto present = static_cast<scalar>(1 / time.deltaT() + 1 / both);
        const auto oldOld = static_cast<scalar>(time.deltaT() / (time.deltaT0() * both));
        return {present, present + oldOld, oldOld};
    }
};

const bool ddtSchemesAdded = DdtScheme::Table::add<SteadyState>("steadyState") &&
                             DdtScheme::Table::add<Euler>("Euler") &&
                             DdtScheme::Table::add<Backward>("backward");

} // namespace
} // namespace halocline
