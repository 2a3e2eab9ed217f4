#include <turbulence/detail/WallLaw.hpp>

#include <finiteVolume/incompressible.hpp>
#include <turbulence/wallDistance.hpp>

namespace halocline::detail
{

WallLaw::WallLaw(const FvMesh& mesh, const Patch& patch, const Dictionary& settings,
                 const std::string& defaultBlending)
    : nu(readDiffusivity(mesh, "nu").value),
      kappa(settings.getOr<scalar>("kappa", 0.41)),
      E(settings.getOr<scalar>("E", 9.8)),
      Cmu25(std::sqrt(std::sqrt(settings.getOr<scalar>("Cmu", 0.09)))),
      mesh_(mesh),
      patch_(patch)
{
    if (!patch.isWall())
    {
        throw settings.error("type", fmt::format("a wall function needs a wall, but patch '{}' has type {}",
                                                 patch.name, patch.type));
    }
    settings.refuseMisspelt({"Cmu", "kappa", "E", "blending", "lowReCorrection"});
    const auto blending =
        settings.chooseOr("blending", {"binomial", "binomial2", "max", "stepwise"}, defaultBlending);
    blending_ = blending == "stepwise" ? Blending::stepwise
                : blending == "max"    ? Blending::max
                                       : Blending::binomial;
    if (blending == "binomial")
    {
        exponent_ = settings.getOr<scalar>("n", 2);
    }
    for (int iteration = 0; iteration < 10; ++iteration)
    {
        yPlusLam = std::log(std::max<scalar>(E * yPlusLam, 1)) / kappa;
    }
}

std::vector<WallLaw::Flow> WallLaw::flows() const
{
    const auto& U = mesh_.lookupField<volVectorField>("U");
    const auto& nut = mesh_.lookupField<volScalarField>("nut");
    const CellField<scalar>& y = wallDistance(mesh_);
    std::vector<Flow> result;
    result.reserve(patch_.size);
    for (localIndex face = patch_.start; face < patch_.end(); ++face)
    {
        const localIndex cell = mesh_.owner()[face];
        const vector slip = U[cell] - U[mesh_.slot(face)];
        result.push_back({y[cell], nut[mesh_.slot(face)], slip, slip.norm() * mesh_.deltaCoeff(face)});
    }
    return result;
}

scalar WallLaw::blend(scalar viscous, scalar logarithmic, bool inSublayer) const
{
    if (blending_ == Blending::stepwise)
    {
        return inSublayer ? viscous : logarithmic;
    }
    if (blending_ == Blending::max)
    {
        return std::max(viscous, logarithmic);
    }
    return std::pow(std::pow(viscous, exponent_) + std::pow(logarithmic, exponent_), 1 / exponent_);
}

DissipationWallFunction::DissipationWallFunction(CellField<scalar>& field, const Patch& patch,
                                                 const Dictionary& settings,
                                                 const std::string& defaultBlending)
    : FixedCondition(field, patch, settings),
      law_(field.mesh(), patch, settings, defaultBlending),
      lowReCorrection_(settings.getOr("lowReCorrection", false))
{
}

void DissipationWallFunction::update()
{
    for (localIndex i = 0; i < patch().size; ++i)
    {
        values()[i] = cellValue(i);
    }
}

CellField<scalar> DissipationWallFunction::setWallCells(volScalarField& dissipation,
                                                        CellField<scalar>& production,
                                                        const CellField<scalar>& k)
{
    CellField<scalar> nWallFaces(dissipation.mesh(), {}, 0);
    for (const auto& condition : dissipation.conditions())
    {
        const auto* wall = dynamic_cast<const DissipationWallFunction*>(condition.get());
        if (wall == nullptr)
        {
            continue;
        }
        const WallLaw& law = wall->law_;
        localIndex i = 0;
        for (const WallLaw::Flow& flow : law.flows())
        {
            const localIndex cell = wall->cell(i++);
            const scalar frictionVelocity = law.Cmu25 * std::sqrt(k[cell]);
            const bool inSublayer = frictionVelocity * flow.y / law.nu < law.yPlusLam;
            const scalar produced =
                wall->lowReCorrection_ && inSublayer
                    ? 0
                    : (flow.nut + law.nu) * flow.shearRate * frictionVelocity / (law.kappa * flow.y);
            const scalar share = 1 / ++nWallFaces[cell];
            dissipation[cell] =
                (1 - share) * dissipation[cell] + share * wall->wallValue(k[cell], flow.y, inSublayer);
            production[cell] = (1 - share) * production[cell] + share * produced;
        }
    }
    updateGhosts(nWallFaces);
    updateGhosts(dissipation);
    dissipation.updateConditions();
    return nWallFaces;
}

} // namespace halocline::detail
