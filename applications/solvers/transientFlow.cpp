#include "transientFlow.hpp"

#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/timeSchemes.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

void solveTransientFlow(Simulation& run, const std::string& algorithm)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    const auto turbulence = TurbulenceModel::New(U, phi);

    SolutionControl pimple(mesh, algorithm);
    const ReferenceLevel pressureLevel(p, pimple.settings());

    const auto solveFlow = [&]
    {
        fvVectorMatrix UEqn(fvm::ddt(U) + fvm::div(phi, U) + fvm::coriolis(U) + turbulence->divDevReff(U) ==
                            fvm::sources(U));
        relaxAndConstrain(UEqn);
        if (pimple.momentumPredictor())
        {
            solveAndCorrect(UEqn == -fvc::grad(p));
        }

        PressureCorrector pressure(UEqn, p, phi, pimple, pressureLevel);
        while (pimple.correct())
        {
            pressure.predictFlux();     // phiHbyA = flux(H/A)
            pressure.solvePressure();   // laplacian(1/A, p) == div(phiHbyA)
            pressure.correctVelocity(); // U = H/A - grad(p)/A
        }
    };

    std::optional<LocalTimeStep> localTimeStep;
    if (LocalTimeStep::enabled(mesh))
    {
        localTimeStep.emplace(mesh);
    }
    const auto chooseDeltaT = [&]
    {
        if (localTimeStep)
        {
            return localTimeStep->update(phi, pimple.settings());
        }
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
            solveFlow();
            if (pimple.correctsTurbulence())
            {
                turbulence->correct();
            }
        }
        pimple.endIfConverged(run.time());
    }
}
