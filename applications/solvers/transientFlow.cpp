#include "transientFlow.hpp"

#include <monitors/monitor.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

void solveTransientFlow(Simulation& run, const std::string& algorithm)
{
    const FvMesh& mesh = run.mesh();
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    const auto turbulence = TurbulenceModel::New(U, phi);

    SolutionControl pimple(mesh, algorithm);
    const ReferenceLevel pressureLevel(p, pimple.settings());
    monitor(run);

    const auto correctPressure = [&](const fvVectorMatrix& UEqn, const CellField<scalar>& previousP)
    {
        auto rAU = 1 / UEqn.A();
        auto HbyA = constrainHbyA(rAU * UEqn.H(), U);
        auto phiHbyA = fvc::flux(HbyA);
        if (pimple.settings().getOr("ddtCorr", true))
        {
            phiHbyA = std::move(phiHbyA) + fvc::interpolate(rAU) * fvc::ddtCorr(U, phi);
        }
        adjustPhi(phiHbyA, U, p);
        if (pimple.consistent())
        {
            const auto limited = [](scalar rA, scalar H1)
            { return 1 / std::max(1 / rA - H1, 1 / (10 * rA)); };
            makeConsistent(pointwise("(1|max(((1|(1|A(U)))-H(1)),(0.1|(1|A(U)))))", limited, rAU, UEqn.H1()),
                           p, fvc::grad(p), rAU, HbyA, phiHbyA);
        }

        while (pimple.correctNonOrthogonal())
        {
            fvScalarMatrix pEqn(fvm::laplacian(rAU, p) == fvc::div(phiHbyA));
            pressureLevel.applyTo(pEqn);
            pEqn.solve(pimple.finalInnerIter());
            if (pimple.finalNonOrthogonalIter())
            {
                phi = phiHbyA - pEqn.flux();
            }
        }
        reportContinuityErrors(phi);

        if (algorithm == "PIMPLE")
        {
            relax(p, previousP);
        }
        U = std::move(HbyA) - rAU * fvc::grad(p);
        U.correctBoundaryConditions();
    };

    const auto chooseDeltaT = [&]
    {
        const scalar courantNumber = reportCourantNumber(phi);
        if (algorithm == "PIMPLE")
        {
            adjustDeltaT(run.time(), courantNumber);
        }
    };

    while (run.loop(chooseDeltaT))
    {
        while (pimple.correctOuter())
        {
            // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): correctPressure changes p.
            const CellField<scalar> previousP = p;
            fvVectorMatrix UEqn(fvm::ddt(U) + fvm::div(phi, U) + turbulence->divDevReff(U));
            UEqn.relax();
            if (pimple.momentumPredictor())
            {
                solve(UEqn == -fvc::grad(p));
            }
            while (pimple.correct())
            {
                correctPressure(UEqn, previousP);
            }
            if (pimple.correctsTurbulence())
            {
                turbulence->correct();
            }
        }
    }
}
