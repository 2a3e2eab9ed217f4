#include <multiphase/MULES.hpp>

#include <Pstream/Activity.hpp>
#include <fields/Economies.hpp>
#include <fields/checks.hpp>
#include <finiteVolume/FvMatrix.hpp>
#include <finiteVolume/timeSchemes.hpp>
#include <multiphase/detail/CorrectionLimiter.hpp>

namespace halocline
{
namespace
{

scalar readShare(const Dictionary& settings, const std::string& key, scalar fallback)
{
    const scalar value = settings.getOr(key, fallback);
    if (!(value >= 0 && value <= 1))
    {
        throw settings.error(key, fmt::format("{} must be from 0 to 1", key));
    }
    return value;
}

void addImplicitUpwind(fvScalarMatrix& matrix, const FaceField<scalar>& phi, const scalar* inertia)
{
    const volScalarField& psi = matrix.psi();
    const auto convect = [fluxes = phi.data()](FaceSums<scalar>& sums)
    {
        forEach({0, sums.faces.size()},
                [&sums, out = fluxes + sums.faces.begin](std::ptrdiff_t i)
                {
                    sums.upper[i] += simd::min(out[i], 0);
                    sums.lower[i] -= simd::max(out[i], 0);
                });
    };
    matrix.addFaceTerm({convect, FaceTerm<scalar>::Couplings::general});
    matrix.addCellTerm(
        [inertia, old = psi.oldTime().data()](IndexRange cells, scalar* diag, scalar* source)
        {
            forEach(cells,
                    [=](std::ptrdiff_t cell)
                    {
                        diag[cell] += inertia[cell];
                        source[cell] += inertia[cell] * old[cell];
                    });
        });
    for (const auto& condition : psi.conditions())
    {
        const Patch& patch = condition->patch();
        for (localIndex face = patch.start; face < patch.end(); ++face)
        {
            const FaceRule<scalar> value = condition->rule(face - patch.start);
            matrix.addBoundaryOutflow(face, {phi[face] * value.slope, phi[face] * value.offset});
        }
    }
}

} // namespace

MULES::Controls::Controls(const Dictionary& settings)
    : nLimiterIter(settings.getOr("nLimiterIter", 3)),
      extremaCoeff(readShare(settings, "extremaCoeff", 0)),
      boundaryExtremaCoeff(readShare(settings, "boundaryExtremaCoeff", extremaCoeff)),
      smoothLimiter(readShare(settings, "smoothLimiter", 0))
{
    if (nLimiterIter < 1 || nLimiterIter > 1000)
    {
        throw settings.error("nLimiterIter", "nLimiterIter must be from 1 to 1000");
    }
}

MULES::MULES(const FvMesh& mesh, const Controls& controls, int nSubCycles)
    : controls_(controls), inertia_(mesh.nCells())
{
    if (LocalTimeStep::enabled(mesh))
    {
        std::ranges::transform(mesh.V(), mesh.lookupField<volScalarField>("rDeltaT").values(),
                               inertia_.begin(),
                               [parts = static_cast<scalar>(nSubCycles)](scalar volume, scalar rate)
                               { return parts * rate * volume; });
        return;
    }
    const auto rate = static_cast<scalar>(nSubCycles / mesh.time().deltaT());
    std::ranges::transform(mesh.V(), inertia_.begin(), [rate](scalar volume) { return rate * volume; });
}

void MULES::explicitSolve(volScalarField& psi, const FaceField<scalar>& phi, FaceField<scalar>& flux) const
{
    const Activity activity("MULES", psi.name());
    const ScopedTimer timer("MULES", psi.name());
    const FvMesh& mesh = psi.mesh();
    psi.correctBoundaryConditions();

    FaceField<scalar> correction(mesh);
    forFaces(mesh, {0, mesh.nInternalFaces()},
             [out = phi.data(), values = psi.data(), fluxes = flux.data(),
              corrections = correction.data()](localIndex face, localIndex owner, localIndex neighbour)
             {
                 const scalar upwind = out[face] * values[upwindOf(out[face], owner, neighbour)];
                 corrections[face] = fluxes[face] - upwind;
                 fluxes[face] = upwind;
             });
    std::ranges::fill(correction.values().subspan(mesh.nInternalFaces()), 0);

    auto predicted = sumOverSides<scalar>(
        mesh, {}, [fluxes = flux.data()](std::ptrdiff_t /*cell*/, const CellSide& side)
        { return side.sign() * fluxes[side.face()]; },
        [old = psi.oldTime().data(), inertia = inertia_.data()](std::ptrdiff_t cell, scalar outflow)
        {
            // Upwind leaves a tail that would dwindle into subnormal numbers, which are slow.
            constexpr scalar least =
                std::numeric_limits<scalar>::epsilon() * std::numeric_limits<scalar>::epsilon();
            const scalar value = old[cell] - outflow / inertia[cell];
            return std::abs(value) < least ? 0 : value;
        });

    detail::CorrectionLimiter(controls_, psi, inertia_, predicted, correction, nullptr).apply();
    forEach({0, flux.size()}, [fluxes = flux.data(), corrections = correction.data()](std::ptrdiff_t face)
            { fluxes[face] += corrections[face]; });
    std::copy_n(predicted.data(), mesh.nCells(), psi.data());
    psi.correctBoundaryConditions();
}

FaceField<scalar> MULES::predict(volScalarField& psi, const FaceField<scalar>& phi) const
{
    psi.mesh().shared<Economies>().setFluxRequired(psi.name());
    fvScalarMatrix equation(Terms<scalar>(psi, [&](fvScalarMatrix& matrix, scalar /*sign*/)
                                          { addImplicitUpwind(matrix, phi, inertia_.data()); }));
    equation.solve();
    auto flux = equation.flux();
    flux.setQuantity(productOf(flux.name(), phi.quantity(), psi.quantity()));
    return flux;
}

void MULES::correct(volScalarField& psi, const FaceField<scalar>& flux, FaceField<scalar>& correction) const
{
    const Activity activity("MULES", psi.name());
    const ScopedTimer timer("MULES", psi.name());
    checkOperand(psi, "MULES");
    detail::CorrectionLimiter(controls_, psi, inertia_, psi, correction, &flux).apply();
    psi.correctBoundaryConditions();
}

} // namespace halocline
