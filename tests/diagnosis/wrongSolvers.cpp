// wrongSolvers NAME wrong|right [-parallel]: a solver's mistakes on 8 x 8 cells, each with its corrected
// twin. A comment at a line's end gives test_diagnosis.py a name for that line.

#include <Pstream/Pstream.hpp>
#include <Pstream/diagnosis.hpp>
#include <finiteVolume/fvCFD.hpp>
#include <mesh/MemoryCase.hpp>

#include <thread>

// From plugin.cpp.
double heat(const halocline::CellField<halocline::scalar>& field);
double mass(const halocline::CellField<halocline::scalar>& field);

namespace
{

using namespace halocline;

/// Rank r has the r-th band of rows, from the bottom.
MemoryCase makeSquare(bool periodic)
{
    const auto side = [&](const char* other)
    { return periodic ? fmt::format("cyclic; neighbourPatch {}", other) : "wall"; };
    MemoryCase square(fmt::format(R"(
        vertices ((0 0 0) (8 0 0) (8 8 0) (0 8 0) (0 0 1) (8 0 1) (8 8 1) (0 8 1));
        blocks (hex (0 1 2 3 4 5 6 7) (8 8 1) simpleGrading (1 1 1));
        boundary (
            left {{ type {}; faces ((0 4 7 3)); }} right {{ type {}; faces ((1 2 6 5)); }}
            bottom {{ type wall; faces ((0 1 5 4)); }} top {{ type wall; faces ((3 7 6 2)); }}
            ends {{ type empty; faces ((0 3 2 1) (4 5 6 7)); }});)",
                                  side("right"), side("left")));
    std::vector<label> ranks(64);
    for (label cell = 0; cell < 64; ++cell)
    {
        ranks[cell] = cell / 8 * UPstream::nProcs() / 8;
    }
    square.setCellRanks(ranks);
    square.set("system/controlDict", "startTime 0; endTime 200; deltaT 1; writeInterval 1000;");
    square.set(
        "system/fvSchemes",
        "ddtSchemes { default Euler; } gradSchemes { default Gauss linear; }"
        "laplacianSchemes { default Gauss linear orthogonal; } interpolationSchemes { default linear; }");
    square.set("system/fvSolution",
               "solvers { T { solver PCG; preconditioner DIC; tolerance 1e-6; relTol 0; } }");
    square.setField("0/T", "dimensions [0 0 0 0 0]; internalField uniform 1; boundaryField { wall { type "
                           "zeroGradient; } cyclic { type cyclic; } }");
    return square;
}

void setCell(CellField<scalar>& field, globalLabel number, scalar value)
{
    for (localIndex cell = 0; cell < field.mesh().nCells(); ++cell)
    {
        field[cell] = field.mesh().globalCells()[cell] == number ? value : field[cell];
    }
}

bool isOdd(bool wrong)
{
    return wrong && UPstream::myProcNo() == 1;
}

void staleGhosts(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    setCell(T, 24, 5);
    if (!wrong)
    {
        T.correctBoundaryConditions();
    }
    fvc::interpolate(T); // stale
}

void swappedGhosts(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    volScalarField other("other", 2 * T);
    (isOdd(wrong) ? other : T).correctBoundaryConditions(); // ghosts
    (isOdd(wrong) ? T : other).correctBoundaryConditions();
}

void negativeRoot(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    setCell(T, 42, wrong ? -1 : 4);
    T.correctBoundaryConditions();
    const auto root = sqrt(T); // root
    Info << gSum(root) << nl;
}

void hiddenByMaximum(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    setCell(T, 42, wrong ? std::numeric_limits<scalar>::quiet_NaN() : 4);
    gMax(T); // hidden
}

void unlikeDimensions(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    const dimensionedScalar offset("offset", wrong ? dimLength : dimless, 1);
    gSum(T + offset); // unlike
}

void skippedMaximum(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    // The report must wait for a rank that arrives after the others' deadlock has begun.
    std::this_thread::sleep_for(std::chrono::milliseconds(wrong && UPstream::myProcNo() == 2 ? 600 : 0));
    if (!isOdd(wrong))
    {
        gMax(T); // maximum
    }
    fvc::grad(T); // gradient
}

void swappedFields(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    const CellField<scalar> other(T.mesh(), "other", 100);
    for (const bool first : {true, false})
    {
        gSum(first != isOdd(wrong) ? static_cast<const CellField<scalar>&>(T) : other); // sums
    }
}

/// The two calls are equally deep in the stack, and well known by the time that they are swapped.
void swappedLines(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    scalar before = 0;
    scalar after = 0;
    for (int turn = 0; turn < 12; ++turn)
    {
        if ((turn % 2 == 0) != (turn >= 10 && isOdd(wrong)))
        {
            before += gMax(T); // before
        }
        else
        {
            after -= gMax(T); // after
        }
    }
    Info << before + after << nl;
}

void swappedPlugins(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    for (const auto model : isOdd(wrong) ? std::array{mass, heat} : std::array{heat, mass})
    {
        model(T);
    }
}

[[gnu::noinline]] scalar doubledPeak(const volScalarField& T)
{
    return 2 * gMax(T);
}

/// No mistake.
void twoWaysToOneLine(Simulation& /*run*/, volScalarField& T, bool /*wrong*/)
{
    if (UPstream::master())
    {
        Info << "twice the peak is " << doubledPeak(T) << nl;
    }
    else
    {
        setCell(T, 63, doubledPeak(T));
    }
}

void skippedPatches(Simulation& /*run*/, volScalarField& T, bool wrong)
{
    for (const Patch& patch : T.mesh().patches())
    {
        if (patch.size > 0 || !wrong)
        {
            gSum(T.on(patch)); // patch
        }
    }
}

void lateSolve(Simulation& run, volScalarField& T, bool wrong)
{
    run.loop();
    setCell(T, 3, 2);
    T.correctBoundaryConditions();
    const ScopedTimer timer("my step");
    fvScalarMatrix equation(fvm::ddt(T) - fvm::laplacian(dimensionedScalar("D", dimViscosity, 1), T));
    std::this_thread::sleep_for(std::chrono::milliseconds(isOdd(wrong) ? 800 : 0));
    equation.solve(); // solve
}

/// Explicit diffusion, which is unstable from the tenth step on in the one cell whose rate is raised.
void unstableCell(Simulation& run, volScalarField& T, bool wrong)
{
    setCell(T, 45, 2);
    T.correctBoundaryConditions();
    CellField<scalar> rate(T.mesh(), "rate", 0.01);
    while (run.loop() && (wrong || run.time().index() < 20))
    {
        setCell(rate, 45, wrong && run.time().index() >= 10 ? 50 : 0.01);
        updateGhosts(rate);
        solve(fvm::ddt(T) == rate * fvc::laplacian(T));
    }
}

void infiniteSource(Simulation& run, volScalarField& T, bool wrong)
{
    CellField<scalar> source(T.mesh(), "heating", 0);
    setCell(source, 45, wrong ? std::numeric_limits<scalar>::infinity() : 1);
    run.loop();
    solve(fvm::ddt(T) == source); // source
}

} // namespace

int main(int argc, char** argv)
{
    const std::map<std::string, void (*)(Simulation&, volScalarField&, bool)> solvers{
        {"staleGhosts", staleGhosts},
        {"staleCyclic", staleGhosts},
        {"negativeRoot", negativeRoot},
        {"skippedMaximum", skippedMaximum},
        {"swappedFields", swappedFields},
        {"skippedPatches", skippedPatches},
        {"lateSolve", lateSolve},
        {"unstableCell", unstableCell},
        {"infiniteSource", infiniteSource},
        {"swappedGhosts", swappedGhosts},
        {"swappedLines", swappedLines},
        {"unlikeDimensions", unlikeDimensions},
        {"swappedPlugins", swappedPlugins},
        {"hiddenByMaximum", hiddenByMaximum},
        {"twoWaysToOneLine", twoWaysToOneLine}};
    const std::vector<std::string> words(argv, argv + argc);
    try
    {
        if (words.back() == "-parallel")
        {
            UPstream::init();
        }
        runDiagnosed(
            [&]
            {
                MemoryCase square = makeSquare(words.at(1) == "staleCyclic");
                Simulation run(square);
                volScalarField T(run.mesh(), "T");
                solvers.at(words.at(1))(run, T, words.at(2) == "wrong");
            });
        UPstream::shutdown();
    }
    catch (const std::exception& error)
    {
        UPstream::fail(error.what());
    }
}
