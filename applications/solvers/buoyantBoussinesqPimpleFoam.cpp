// Transient flow driven by small differences of temperature, laminar or turbulent, by PIMPLE.

#include <buoyancy/BoussinesqFluid.hpp>
#include <buoyancy/BuoyantCorrector.hpp>
#include <fields/dimensionSets.hpp>
#include <finiteVolume/initialDeltaT.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

static void buoyantBoussinesqPimpleFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField T(mesh, "T", dimTemperature);
    volScalarField p_rgh(mesh, "p_rgh", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    const auto turbulence = TurbulenceModel::New(U, phi);
    BoussinesqFluid fluid(T);

    SolutionControl pimple(mesh, "PIMPLE");
    ReducedPressure pressure(p_rgh, fluid.rhok(), pimple);

    const auto solveTemperature = [&]
    {
        fvScalarMatrix TEqn(fvm::ddt(T) + fvm::div(phi, T) - fvm::laplacian(fluid.alphaEff(), T) ==
                            fvm::sources(T));
        relaxAndConstrain(TEqn);
        solveAndCorrect(TEqn);
        fluid.correct(); // rhok = 1 - beta (T - TRef)
    };

    const auto solveFlow = [&]
    {
        fvVectorMatrix UEqn(fvm::ddt(U) + fvm::div(phi, U) + fvm::coriolis(U) + turbulence->divDevReff(U) ==
                            fvm::sources(U));
        relaxAndConstrain(UEqn);
        if (pimple.momentumPredictor())
        {
            solveAndCorrect(UEqn == pressure.netForce(pressure.buoyancy()));
        }

        solveTemperature();

        BuoyantCorrector corrector(UEqn, pressure.buoyancy(), pressure, phi, pimple);
        while (pimple.correct())
        {
            corrector.predictFlux();     // phiHbyA = flux(H/A) + buoyancy/A
            corrector.solvePressure();   // laplacian(1/A, p_rgh) == div(phiHbyA)
            corrector.correctVelocity(); // U = H/A + (buoyancy - grad(p_rgh))/A
        }
        pressure.update(); // p = p_rgh + rhok g.x
    };

    setInitialDeltaT(run.time(), phi);
    while (run.loop([&] { adjustDeltaT(run.time(), reportCourantNumber(phi)); }))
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

int main(int argc, char** argv)
{
    return runSolver(argc, argv,
                     {.name = "buoyantBoussinesqPimpleFoam",
                      .summary = "Transient buoyant flow, laminar or turbulent, by PIMPLE",
                      .requiredFields = {"T", "U", "p_rgh"},
                      .handles = {CaseFeature::fvOptions, CaseFeature::MRF}},
                     buoyantBoussinesqPimpleFoam);
}
