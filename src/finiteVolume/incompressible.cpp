#include <finiteVolume/incompressible.hpp>

#include <Pstream/Pstream.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/detail/faceLoops.hpp>

namespace halocline
{
namespace
{

/// What the log lines keep from step to step.
struct FlowTotals
{
    explicit FlowTotals(const FvMesh& mesh) : volume(gSum(mesh.V(), mesh.comm())) {}

    scalar volume;
    scalar continuityError = 0;
};

/// For each owned cell, the sum of `near(flux)` over the faces it owns and `far(flux)` over the others.
template<class Near, class Far>
Array<scalar> sumFluxes(const FaceField<scalar>& phi, Near near, Far far)
{
    const FvMesh& mesh = phi.mesh();
    Array<scalar> sums(mesh.nSlots(), 0);
    detail::forFaces(mesh, mesh.nFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         const scalar flux = phi[face];
                         sums[owner] += near(flux);
                         sums[neighbour] += far(flux);
                     });
    sums.resize(mesh.nCells());
    return sums;
}

} // namespace

NamedScalar readDiffusivity(const FvMesh& mesh, const std::string& name)
{
    const bool physical = exists(mesh.time().caseFolder() / "constant/physicalProperties");
    const Dictionary properties =
        mesh.readDictionary(physical ? "constant/physicalProperties" : "constant/transportProperties");
    properties.chooseOr("transportModel", {"Newtonian"}, "Newtonian");
    properties.chooseOr("viscosityModel", {"constant", "Newtonian"}, "constant");
    const scalar value = properties.getDimensioned(name, dimViscosity);
    if (value < 0)
    {
        throw properties.error(name, fmt::format("{} cannot be negative", name));
    }
    return {name, value};
}

CellField<vector> constrainHbyA(CellField<vector> HbyA, const volVectorField& U)
{
    for (const auto& condition : U.conditions())
    {
        if (!condition->traits().assignable)
        {
            std::ranges::copy(U.on(condition->patch()), HbyA.on(condition->patch()).begin());
        }
    }
    HbyA.rename("HbyA");
    return HbyA;
}

void adjustPhi(FaceField<scalar>& phi, const volVectorField& U, const volScalarField& p)
{
    if (!p.needsReference())
    {
        return;
    }
    const FvMesh& mesh = phi.mesh();
    std::vector<vector> flows;
    for (const auto& condition : U.conditions())
    {
        const int outflowKind = condition->traits().adjustableOutflow ? 2 : 1;
        for (const scalar out : phi.on(condition->patch()))
        {
            if (out != 0)
            {
                flows.emplace_back(std::abs(out) * vector::Unit(out < 0 ? 0 : outflowKind));
            }
        }
    }
    const vector totals = gSum<vector>(flows, mesh.comm());
    const scalar missing = totals[0] - totals[1];
    const scalar adjustable = totals[2];
    if (missing == 0 && adjustable == 0)
    {
        return;
    }

    // The largest flux says what counts as nothing; unlike a sum, it is the same on any partition.
    scalar largest = 0;
    for (const scalar flux : phi.values())
    {
        largest = std::max(largest, std::abs(flux));
    }
    const scalar scale = returnReduce(largest, maxOp<scalar>(), UPstream::msgType(), mesh.comm()) *
                         static_cast<scalar>(mesh.nGlobalCells());
    if (adjustable <= std::numeric_limits<scalar>::epsilon() * scale)
    {
        if (std::abs(missing) > scalar(1e-8) * scale)
        {
            throw Error(
                "at time {} the inflow is {:g} and the fixed outflow {:g}, and there is no other outflow to "
                "make up the difference: check the conditions of {}, or fix {} on an outlet",
                mesh.time().name(), totals[0], totals[1], U.name(), p.name());
        }
        return;
    }
    for (const auto& condition : U.conditions())
    {
        for (scalar& out : phi.on(condition->patch()))
        {
            out *= out > 0 && condition->traits().adjustableOutflow ? missing / adjustable : 1;
        }
    }
}

void makeConsistent(CellField<scalar> rAtU, const volScalarField& p, const CellField<vector>& gradP,
                    CellField<scalar>& rAU, CellField<vector>& HbyA, FaceField<scalar>& phiHbyA)
{
    const auto added = rAtU - rAU;
    phiHbyA = std::move(phiHbyA) + fvc::interpolate(added) * fvc::snGrad(p) * fvc::magSf(p.mesh());
    HbyA = std::move(HbyA) + added * gradP;
    rAU = std::move(rAtU);
}

ReferenceLevel::ReferenceLevel(const volScalarField& field, const Dictionary& settings)
{
    if (!field.needsReference())
    {
        return;
    }
    const FvMesh& mesh = field.mesh();
    const std::string cellKey = field.name() + "RefCell";
    const std::string pointKey = field.name() + "RefPoint";
    if (const auto wanted = settings.find<globalLabel>(cellKey))
    {
        if (*wanted < 0 || *wanted >= mesh.nGlobalCells())
        {
            throw settings.error(cellKey,
                                 fmt::format("{} must be from 0 to {}", cellKey, mesh.nGlobalCells() - 1));
        }
        const auto owned = mesh.globalCells().first(mesh.nCells());
        const auto found = std::ranges::find(owned, *wanted);
        cell_ = found == owned.end() ? -1 : static_cast<localIndex>(found - owned.begin());
    }
    else if (const auto point = settings.find<vector>(pointKey))
    {
        const auto found = mesh.findCell(*point);
        if (!found)
        {
            throw settings.error(pointKey, fmt::format("{} is outside the mesh", pointKey));
        }
        cell_ = *found;
    }
    else
    {
        throw settings.error(fmt::format("no boundary fixes {}, so fvSolution must give {} or {}",
                                         field.name(), cellKey, pointKey));
    }
    value_ = settings.get<scalar>(field.name() + "RefValue");
}

void ReferenceLevel::applyTo(fvScalarMatrix& equation) const
{
    if (cell_ >= 0)
    {
        auto& coefficients = equation.coefficients();
        coefficients.source[cell_] += coefficients.diag[cell_] * value_;
        coefficients.diag[cell_] *= 2;
    }
}

scalar reportCourantNumber(const FaceField<scalar>& phi)
{
    const FvMesh& mesh = phi.mesh();
    const auto size = [](scalar flux) { return std::abs(flux); };
    const Array<scalar> throughflow = sumFluxes(phi, size, size);
    scalar sum = 0;
    scalar largest = 0;
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        sum += throughflow[cell];
        largest = std::max(largest, throughflow[cell] / mesh.V()[cell]);
    }
    const auto halfStep = static_cast<scalar>(mesh.time().deltaT() / 2);
    reduce(sum, sumOp<scalar>(), UPstream::msgType(), mesh.comm());
    reduce(largest, maxOp<scalar>(), UPstream::msgType(), mesh.comm());
    Info << fmt::format("Courant Number mean: {:g} max: {:g}\n",
                        halfStep * sum / mesh.shared<FlowTotals>().volume, halfStep * largest);
    return halfStep * largest;
}

void reportContinuityErrors(const FaceField<scalar>& phi)
{
    const FvMesh& mesh = phi.mesh();
    vector2D errors = vector2D::Zero();
    for (const scalar outflow : sumFluxes(phi, std::identity(), std::negate<>()))
    {
        errors += vector2D(std::abs(outflow), outflow);
    }
    reduce(errors, sumOp<vector2D>(), UPstream::msgType(), mesh.comm());
    FlowTotals& totals = mesh.shared<FlowTotals>();
    errors *= static_cast<scalar>(mesh.time().deltaT()) / totals.volume;
    totals.continuityError += errors[1];
    Info << fmt::format("time step continuity errors : sum local = {:g}, global = {:g}, cumulative = {:g}\n",
                        errors[0], errors[1], totals.continuityError);
}

void adjustDeltaT(Time& time, scalar courantNumber)
{
    const Dictionary& controls = time.controlDict();
    if (!controls.getOr("adjustTimeStep", false))
    {
        return;
    }
    const double maxCo = controls.getOr("maxCo", 1.0);
    const double maxDeltaT = controls.getOr("maxDeltaT", std::numeric_limits<double>::max());
    if (maxCo <= 0 || maxDeltaT <= 0)
    {
        throw controls.error(maxCo <= 0 ? "maxCo" : "maxDeltaT", "maxCo and maxDeltaT must be positive");
    }
    // The step falls at once but rises slowly, which keeps it from oscillating.
    const double allowed = maxCo / (courantNumber + 1e-15);
    time.setDeltaT(std::min(std::min({allowed, 1 + allowed / 10, 1.2}) * time.deltaT(), maxDeltaT));
    Info << fmt::format("deltaT = {:g}\n", time.deltaT());
}

} // namespace halocline
