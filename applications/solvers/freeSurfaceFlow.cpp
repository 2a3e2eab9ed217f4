#include "freeSurfaceFlow.hpp"

#include <buoyancy/BuoyantCorrector.hpp>
#include <fields/dimensionSets.hpp>
#include <multiphase/PhaseEquation.hpp>
#include <multiphase/PhaseTimeStep.hpp>
#include <multiphase/correctInitialFlux.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

void solveFreeSurfaceFlow(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField p_rgh(mesh, "p_rgh", dimPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    TwoPhaseMixture mixture(mesh);
    PhaseEquation alphaEqn(mixture, phi);
    const volScalarField& rho = mixture.rho();
    const auto turbulence = TurbulenceModel::New(rho, U, alphaEqn.rhoPhi(), phi);

    SolutionControl pimple(mesh, "PIMPLE");
    ReducedPressure pressure(p_rgh, rho, pimple);

    const auto solveFlow = [&]
    {
        fvVectorMatrix UEqn(fvm::ddt(rho, U) + fvm::div(alphaEqn.rhoPhi(), U) + fvm::coriolis(rho, U) +
                                turbulence->divDevRhoReff(rho, U) ==
                            fvm::sources(rho, U));
        relaxAndConstrain(UEqn);
        auto force = mixture.buoyancyAndTension(pressure);
        if (pimple.momentumPredictor())
        {
            solveAndCorrect(UEqn == pressure.netForce(force));
        }

        BuoyantCorrector corrector(UEqn, std::move(force), pressure, phi, pimple, &rho);
        while (pimple.correct())
        {
            corrector.predictFlux();     // phiHbyA = flux(H/A) + force/A
            corrector.solvePressure();   // laplacian(1/A, p_rgh) == div(phiHbyA)
            corrector.correctVelocity(); // U = H/A + (force - grad(p_rgh))/A
        }
        pressure.update(); // p = p_rgh + rho g.x
    };

    if (run.settings().purpose != RunSettings::Purpose::postProcess)
    {
        correctInitialFlux(phi, U, p_rgh, pimple);
    }
    PhaseTimeStep timeStep(run.time(), phi, mixture.alpha1(), pimple);

    while (run.loop([&] { timeStep.choose(); }))
    {
        while (pimple.correctOuter())
        {
            alphaEqn.solve(); // ddt(alpha) + div(phi, alpha) + compression = 0
            if (pimple.frozenFlow())
            {
                continue;
            }
            solveFlow();
            if (pimple.correctsTurbulence())
            {
                turbulence->correct();
            }
        }
        pimple.endIfConverged(run.time());
    }
}
