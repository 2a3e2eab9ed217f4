#include <finiteVolume/PressureCorrector.hpp>

#include <fields/Economies.hpp>
#include <finiteVolume/MRFZones.hpp>
#include <finiteVolume/detail/FaceFlux.hpp>
#include <finiteVolume/flowReports.hpp>
#include <finiteVolume/fvOptions.hpp>
#include <finiteVolume/fvc.hpp>
#include <finiteVolume/fvm.hpp>

namespace halocline
{
namespace
{

/// `velocity + sign * coefficient * gradient`, in one pass and in place.
CellField<vector> withGradient(CellField<vector> velocity, scalar sign, const CellField<scalar>& coefficient,
                               const volScalarField& p)
{
    const auto gradient = fvc::sharedGrad(p);
    forEach({0, velocity.size()}, [sign, values = velocity.data(), factors = coefficient.data(),
                                   gradients = gradient->data()](std::ptrdiff_t slot)
            { values[slot] += sign * factors[slot] * gradients[slot]; });
    return velocity;
}

} // namespace

PressureCorrector::PressureCorrector(const fvVectorMatrix& UEqn, volScalarField& p, surfaceScalarField& phi,
                                     SolutionControl& control, const ReferenceLevel& level)
    : UEqn_(UEqn), U_(UEqn.psi()), p_(p), phi_(phi), control_(control), level_(level), rAU_(1 / UEqn.A())
{
    p.mesh().shared<Economies>().setFluxRequired(p.name());
    if (control.algorithm() != "PISO")
    {
        // Relaxation starts from it, in whichever step the flow is first solved.
        p.oldTime();
    }
    if (control.algorithm() != "SIMPLE" && control.ddtCorr())
    {
        oldFluxCorrection_ = MRFZonesOf(p.mesh()).zeroFilter(fvc::interpolate(rAU_) * fvc::ddtCorr(U_, phi));
    }
    if (control.algorithm() != "PISO" && control.consistent())
    {
        consistent_ = consistentCoefficient();
    }
}

// SIMPLEC allows for the neighbours' corrections (Van Doormaal and Raithby 1984).
CellField<scalar> PressureCorrector::consistentCoefficient() const
{
    if (control_.algorithm() == "SIMPLE")
    {
        return 1 / (1 / rAU_ - UEqn_.H1());
    }
    auto limited = pointwise(
        "(1|max(((1|" + rAU_.name() + ")-H(1)),(0.1|" + rAU_.name() + ")))",
        [](scalar rA, scalar H1) { return 1 / simd::max(1 / rA - H1, 1 / (10 * rA)); }, rAU_, UEqn_.H1());
    limited.setQuantity(rAU_.quantity().derived(limited.name()));
    return limited;
}

void PressureCorrector::predictFlux()
{
    HbyA_ = constrainHbyA(UEqn_.H(rAU_), U_);
    phiHbyA_ = detail::fluxPlus(*HbyA_, oldFluxCorrection_ ? &*oldFluxCorrection_ : nullptr);
    MRFZonesOf(p_.mesh()).makeRelative(*phiHbyA_);
    adjustPhi(*phiHbyA_, U_, p_);
    if (consistent_)
    {
        const auto added = *consistent_ - rAU_;
        phiHbyA_ = fvc::snGradFlux(added, p_) + *phiHbyA_;
        HbyA_ = withGradient(std::move(*HbyA_), 1, added, p_);
    }
    phiHbyA_->rename("phiHbyA");
}

void PressureCorrector::solvePressure()
{
    constrainPressure(p_, U_, phiHbyA_.value(), rAtU());
    const auto imbalance = fvc::div(*phiHbyA_, Ghosts::unread);
    while (control_.correctNonOrthogonal())
    {
        fvScalarMatrix pEqn(fvm::laplacian(rAtU(), p_) == imbalance);
        level_.applyTo(pEqn);
        pEqn.solve(control_.algorithm() != "SIMPLE" && control_.finalInnerIter());
        if (control_.finalNonOrthogonalIter())
        {
            phi_ = pEqn.fluxTakenFrom(*std::exchange(phiHbyA_, std::nullopt));
        }
    }
    reportContinuityErrors(phi_);
}

void PressureCorrector::correctVelocity()
{
    if (control_.algorithm() != "PISO")
    {
        p_.relax();
    }
    U_ = withGradient(std::move(HbyA_.value()), -1, rAtU(), p_);
    HbyA_.reset();
    U_.correctBoundaryConditions();
    fvOptionsOf(p_.mesh()).correct(U_);
}

void PressureCorrector::correct()
{
    predictFlux();
    solvePressure();
    correctVelocity();
}

} // namespace halocline
