#include <turbulence/detail/WallLaw.hpp>

namespace halocline
{
namespace
{

class EpsilonWallFunction : public detail::DissipationWallFunction
{
public:
    EpsilonWallFunction(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : DissipationWallFunction(field, patch, settings, "stepwise")
    {
    }

private:
    scalar wallValue(scalar k, scalar y, bool inSublayer) const override
    {
        const scalar frictionVelocity = law_.Cmu25 * std::sqrt(k);
        return law_.blend(2 * k * law_.nu / (y * y),
                          frictionVelocity * frictionVelocity * frictionVelocity / (law_.kappa * y),
                          inSublayer && lowReCorrection_);
    }
};

/// Menter and Esch 2001.
class OmegaWallFunction : public detail::DissipationWallFunction
{
public:
    OmegaWallFunction(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : DissipationWallFunction(field, patch, settings,
                                  settings.getOr("blended", true) ? "binomial2" : "stepwise"),
          beta1_(settings.getOr<scalar>("beta1", 0.075))
    {
    }

private:
    scalar wallValue(scalar k, scalar y, bool inSublayer) const override
    {
        return law_.blend(6 * law_.nu / (beta1_ * y * y), std::sqrt(k) / (law_.Cmu25 * law_.kappa * y),
                          inSublayer);
    }

    scalar beta1_;
};

const bool dissipationWallFunctionsAdded =
    BoundaryCondition<scalar>::Table::add<EpsilonWallFunction>("epsilonWallFunction") &&
    BoundaryCondition<scalar>::Table::add<OmegaWallFunction>("omegaWallFunction");

} // namespace
} // namespace halocline
