#include <buoyancy/BuoyantCorrector.hpp>

#include <buoyancy/detail/permeableWall.hpp>
#include <fields/Economies.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/MRFZones.hpp>
#include <finiteVolume/flowReports.hpp>
#include <finiteVolume/fvOptions.hpp>
#include <finiteVolume/fvc.hpp>
#include <finiteVolume/fvm.hpp>
#include <finiteVolume/pressureSteps.hpp>

namespace halocline
{

BuoyantCorrector::BuoyantCorrector(const fvVectorMatrix& UEqn, FaceField<scalar> force,
                                   ReducedPressure& pressure, surfaceScalarField& phi,
                                   SolutionControl& control, const CellField<scalar>* density)
    : UEqn_(UEqn),
      U_(UEqn.psi()),
      pressure_(pressure),
      phi_(phi),
      control_(control),
      adjustsOutflow_(pressure.p_rgh().needsReference() &&
                      (density != nullptr || control.algorithm() == "SIMPLE")),
      rAU_(1 / UEqn.A()),
      rAUf_(fvc::interpolate(rAU_)),
      force_(std::move(force))
{
    phi.mesh().shared<Economies>().setFluxRequired(pressure.p_rgh().name());
    rAUf_.rename("rAUf");
    matchOf({}, "==", phi.quantity(),
            productOf("(rAUf*" + force_.name() + ')', rAUf_.quantity(), force_.quantity()));
    if (control.algorithm() != "SIMPLE")
    {
        auto excess = fvc::ddtCorr(U_, phi);
        oldFluxCorrection_ =
            MRFZonesOf(phi.mesh())
                .zeroFilter(density != nullptr ? fvc::interpolate(*density * rAU_) * std::move(excess)
                                               : rAUf_ * std::move(excess));
    }
}

void BuoyantCorrector::predictFlux()
{
    HbyA_ = constrainHbyA(UEqn_.H(rAU_), U_);
    FaceField<scalar> flux = fvc::flux(*HbyA_);
    if (oldFluxCorrection_)
    {
        flux = std::move(flux) + *oldFluxCorrection_;
    }
    MRFZonesOf(phi_.mesh()).makeRelative(flux);
    if (adjustsOutflow_)
    {
        adjustPhi(flux, U_, pressure_.p_rgh());
    }
    forEach({0, flux.size()}, [values = flux.data(), rAUf = rAUf_.data(), force = force_.data()](
                                  std::ptrdiff_t face) { values[face] += rAUf[face] * force[face]; });
    flux.rename("phiHbyA");
    phiHbyA_ = std::move(flux);
}

void BuoyantCorrector::solvePressure()
{
    volScalarField& p_rgh = pressure_.p_rgh();
    constrainPressure(p_rgh, U_, phiHbyA_.value(), rAUf_);
    detail::constrainPermeableWalls(p_rgh, U_, *phiHbyA_, rAUf_);
    const auto imbalance = fvc::div(*phiHbyA_, Ghosts::unread);
    while (control_.correctNonOrthogonal())
    {
        fvScalarMatrix pEqn(fvm::laplacian(rAUf_, p_rgh) == imbalance);
        if (const localIndex cell = pressure_.reference().cell; cell >= 0)
        {
            pEqn.setReference(cell, p_rgh[cell]);
        }
        pEqn.solve(control_.algorithm() != "SIMPLE" && control_.finalInnerIter());
        if (control_.finalNonOrthogonalIter())
        {
            takePressureFlux(pEqn);
        }
    }
    reportContinuityErrors(phi_);
}

// The flux takes the pressure as it was solved, and the velocity takes it relaxed.
void BuoyantCorrector::takePressureFlux(const fvScalarMatrix& pEqn)
{
    volScalarField& p_rgh = pressure_.p_rgh();
    FaceField<scalar> pressureFlux = pEqn.flux();
    phi_ = *std::exchange(phiHbyA_, std::nullopt) - pressureFlux;
    p_rgh.relax();
    if (p_rgh.mesh().shared<FvSolution>().fieldRelaxation(p_rgh.name()).value_or(1) != 1)
    {
        pressureFlux = pEqn.flux();
    }
    forEach({0, phi_.size()},
            [values = pressureFlux.data(), rAUf = rAUf_.data(), force = force_.data()](std::ptrdiff_t face)
            { values[face] = force[face] - values[face] / rAUf[face]; });
    pressureFlux.setQuantity(force_.quantity());
    netForce_ = std::move(pressureFlux);
}

void BuoyantCorrector::correctVelocity()
{
    const auto force = fvc::reconstruct(std::exchange(netForce_, std::nullopt).value());
    forEach({0, U_.size()}, [values = HbyA_.value().data(), rAU = rAU_.data(), forces = force.data()](
                                std::ptrdiff_t slot) { values[slot] += rAU[slot] * forces[slot]; });
    U_ = *std::exchange(HbyA_, std::nullopt);
    U_.correctBoundaryConditions();
    fvOptionsOf(U_.mesh()).correct(U_);
}

} // namespace halocline
