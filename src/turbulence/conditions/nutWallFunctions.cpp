#include <turbulence/detail/WallLaw.hpp>

namespace halocline
{
namespace
{

using Flow = detail::WallLaw::Flow;

/// Sets the eddy viscosity with which the gradient across the first cell gives the wall's true stress.
class NutWallFunction : public FixedCondition<scalar>
{
public:
    NutWallFunction(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition(field, patch, settings), law_(field.mesh(), patch, settings, "stepwise")
    {
    }

protected:
    /// `frictionVelocity(i, flow, guess)` improves on the guess that the last viscosity gives.
    template<class FrictionVelocity>
    void setFromVelocity(FrictionVelocity frictionVelocity)
    {
        const std::vector<Flow> flows = law_.flows();
        for (localIndex i = 0; i < patch().size; ++i)
        {
            const Flow& flow = flows[i];
            const scalar guess = std::sqrt((flow.nut + law_.nu) * flow.shearRate);
            const scalar found = guess > 0 ? std::max<scalar>(frictionVelocity(i, flow, guess), 0) : 0;
            values()[i] = found > 0 ? std::max<scalar>(found * found / flow.shearRate - law_.nu, 0) : 0;
        }
    }

    void setFromYPlus(localIndex i, scalar yPlus)
    {
        values()[i] = law_.blend(law_.nu, law_.nu * yPlus / logLaw(yPlus), yPlus <= law_.yPlusLam) - law_.nu;
    }

    /// U+ in the logarithmic layer, kept above zero.
    scalar logLaw(scalar yPlus) const
    {
        return std::log(std::max(law_.E * yPlus, scalar(1.0001))) / law_.kappa;
    }

    detail::WallLaw law_;
};

class NutkWallFunction : public NutWallFunction
{
public:
    using NutWallFunction::NutWallFunction;

    void update() override
    {
        const auto& k = mesh().lookupField<volScalarField>("k");
        const std::vector<Flow> flows = law_.flows();
        for (localIndex i = 0; i < patch().size; ++i)
        {
            setFromYPlus(i, law_.Cmu25 * std::sqrt(k[cell(i)]) * flows[i].y / law_.nu);
        }
    }
};

/// Shifts the logarithmic law for sand grains of height Ks (Cebeci and Bradshaw 1977).
class NutkRoughWallFunction : public NutWallFunction
{
public:
    NutkRoughWallFunction(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : NutWallFunction(field, patch, settings),
          Ks_(settings.getField<scalar>("Ks", patch.size)),
          Cs_(settings.getField<scalar>("Cs", patch.size))
    {
    }

    void update() override
    {
        const auto& k = mesh().lookupField<volScalarField>("k");
        const std::vector<Flow> flows = law_.flows();
        for (localIndex i = 0; i < patch().size; ++i)
        {
            const scalar perLength = law_.Cmu25 * std::sqrt(k[cell(i)]) / law_.nu;
            const scalar yPlus = perLength * flows[i].y;
            const scalar wanted =
                law_.nu * (yPlus / logLaw(yPlus / roughness(perLength * Ks_[i], Cs_[i])) - 1);
            // It may only halve or double in one step, since the logarithm can come near zero.
            const scalar last = std::max(value(i), law_.nu);
            values()[i] = std::clamp(wanted, last / 2, 2 * last);
        }
    }

private:
    static scalar roughness(double KsPlus, double Cs)
    {
        return static_cast<scalar>(KsPlus <= 2.25 ? 1
                                   : KsPlus < 90  ? std::pow((KsPlus - 2.25) / 87.75 + Cs * KsPlus,
                                                             std::sin(0.4258 * (std::log(KsPlus) - 0.811)))
                                                  : 1 + Cs * KsPlus);
    }

    Array<scalar> Ks_;
    Array<scalar> Cs_;
};

/// Finds y+ from the velocity, by Newton's method on the logarithmic law.
class NutUWallFunction : public NutWallFunction
{
public:
    using NutWallFunction::NutWallFunction;

    void update() override
    {
        const std::vector<Flow> flows = law_.flows();
        for (localIndex i = 0; i < patch().size; ++i)
        {
            const scalar kappaRe = law_.kappa * flows[i].slip.norm() * flows[i].y / law_.nu;
            scalar yPlus = law_.yPlusLam;
            scalar last = 0;
            for (int iteration = 0; iteration < 10 && std::abs(yPlus - last) > law_.yPlusLam / 100;
                 ++iteration)
            {
                last = std::exchange(yPlus, (kappaRe + yPlus) / (1 + std::log(law_.E * yPlus)));
            }
            setFromYPlus(i, std::max<scalar>(0, yPlus));
        }
    }
};

/// For meshes that resolve the viscous sublayer.
class NutLowReWallFunction : public NutWallFunction
{
public:
    using NutWallFunction::NutWallFunction;

    void update() override { std::ranges::fill(values(), 0); }
};

/// Newton's method on the single formula of Spalding (1961).
class NutUSpaldingWallFunction : public NutWallFunction
{
public:
    using NutWallFunction::NutWallFunction;

    void update() override
    {
        const int maxIter = settings().getOr("maxIter", 10);
        const auto tolerance = settings().getOr<scalar>("tolerance", 0.01);
        setFromVelocity(
            [&](localIndex /*i*/, const Flow& flow, scalar uTau)
            {
                for (int iteration = 0; iteration < maxIter && uTau > 0; ++iteration)
                {
                    const scalar uPlus = flow.slip.norm() / uTau;
                    const scalar x = std::min<scalar>(law_.kappa * uPlus, 50);
                    const scalar tail = std::exp(x) - 1 - x - x * x / 2;
                    const scalar mismatch = uPlus + (tail - x * x * x / 6) / law_.E - uTau * flow.y / law_.nu;
                    const scalar step = mismatch / (flow.y / law_.nu + (uPlus + x * tail / law_.E) / uTau);
                    const bool settled = std::abs(step) <= tolerance * uTau;
                    uTau += step;
                    if (settled)
                    {
                        break;
                    }
                }
                return uTau;
            });
    }
};

/// Blends the friction velocities of the two layers (Menter, Carregal Ferreira, Esch and Konno 2003).
class NutUBlendedWallFunction : public NutWallFunction
{
public:
    using NutWallFunction::NutWallFunction;

    void update() override
    {
        const auto n = settings().getOr<scalar>("n", 4);
        setFromVelocity(
            [&](localIndex i, const Flow& flow, scalar uTau)
            {
                const scalar speed = (flow.slip - normal(i) * normal(i).dot(flow.slip)).norm();
                scalar change = 1;
                for (int iteration = 0; iteration < 10 && change > scalar(0.001); ++iteration)
                {
                    const scalar yPlus = flow.y * uTau / law_.nu;
                    const scalar blended =
                        speed * std::pow(std::pow(yPlus, -n) + std::pow(logLaw(yPlus), -n), 1 / n);
                    change = std::abs(blended - uTau) / uTau;
                    uTau = (uTau + blended) / 2;
                }
                return uTau;
            });
    }
};

const bool nutWallFunctionsAdded =
    BoundaryCondition<scalar>::Table::add<NutkWallFunction>("nutkWallFunction") &&
    BoundaryCondition<scalar>::Table::add<NutkRoughWallFunction>("nutkRoughWallFunction") &&
    BoundaryCondition<scalar>::Table::add<NutUWallFunction>("nutUWallFunction") &&
    BoundaryCondition<scalar>::Table::add<NutLowReWallFunction>("nutLowReWallFunction") &&
    BoundaryCondition<scalar>::Table::add<NutUSpaldingWallFunction>("nutUSpaldingWallFunction") &&
    BoundaryCondition<scalar>::Table::add<NutUBlendedWallFunction>("nutUBlendedWallFunction");

} // namespace
} // namespace halocline
