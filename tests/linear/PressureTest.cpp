#include "Fixtures.hpp"

#include <linear/detail/matrix/FaceMatrix.hpp>
#include <linear/detail/multigrid/Multigrid.hpp>

#include <cmath>

namespace halocline::model
{

TEST(Pressure, ReachesTheTightestToleranceOnEveryKindOfMesh)
{
    const std::vector<std::pair<std::string, Mesh>> meshes{
        {"cube", hexahedra({17, 16, 15})},
        {"graded", hexahedra({12, 40, 10, 1000})},
        {"plane", hexahedra({90, 50, 1, 10})},
        {"line", hexahedra({700, 1, 1})},
        {"periodic", hexahedra({20, 20, 3, 1, true})},
        {"periodic over two cells", hexahedra({2, 30, 30, 1, true})},
        {"periodic over one cell", hexahedra({1, 30, 30, 1, true})},
        {"tetrahedra", tetrahedra(9)},
        {"polyhedra", polyhedra(15)}};
    for (const auto& [name, mesh] : meshes)
    {
        SCOPED_TRACE(name);
        const Part part(mesh, Partition::slabs, UPstream::worldComm, name.ends_with("hedra"));
        const System system(part, pressure);
        const auto [performance, x] = solveChecked(system, controlsOf("PCG", tight, "preconditioner DIC;"));
        EXPECT_EQ(performance.method, "multigridCG");
        EXPECT_TRUE(performance.converged);
        EXPECT_LE(performance.nIterations, 40);
        EXPECT_LT(errorOf(system, x), 1e5 * tight);
    }
}

TEST(Pressure, NeedsTheSameIterationsAsOneRankAndAsASmallerMesh)
{
    const auto iterations = [](int n, Partition partition, Communicator comm)
    {
        const Part part(hexahedra({n, n, n}), partition, comm);
        return solveChecked(System(part, pressure), controlsOf("GAMG", 1e-5)).performance.nIterations;
    };
    const int serial = iterations(16, Partition::slabs, UPstream::selfComm);
    EXPECT_NEAR(iterations(16, Partition::scattered, UPstream::worldComm), serial, 1);
    EXPECT_LE(iterations(48, Partition::slabs, UPstream::worldComm), serial + 2);
}

TEST(Pressure, MovesCoarseLevelsOntoFewerRanks)
{
    const Part part(hexahedra({32, 32, 40}), Partition::slabs);
    const linear::FaceMatrix matrix(part.graph());
    const auto sizes =
        linear::Multigrid(matrix, matrix.weightedGraph(part.weights, part.weights, 1)).levelSizes();
    const int nRanks = UPstream::nProcs();
    if (UPstream::master())
    {
        ASSERT_GE(sizes.size(), 4);
        EXPECT_EQ(sizes[1], std::pair(globalLabel{16} * 16 * 20, nRanks == 7 ? 2 : nRanks));
        EXPECT_EQ(sizes[2], std::pair(globalLabel{8} * 8 * 10, 1));
    }
    else
    {
        EXPECT_LE(sizes.size(), 2);
    }
}

TEST(Pressure, CopesWithFewRowsAndEmptyRanks)
{
    for (const int n : {1, 2, 5, 17, 300})
    {
        SCOPED_TRACE(n);
        const Part part(hexahedra({n, 1, 1}), Partition::firstEmpty);
        const System system(part, {.mass = 0.01});
        EXPECT_LT(errorOf(system, solveChecked(system, controlsOf("GAMG", tight)).x), 1e3 * tight);
    }
}

TEST(Pressure, SolvesASingularSystemThatIsConsistent)
{
    const Part part(hexahedra({14, 14, 14}), Partition::slabs);
    const auto performance = solveChecked(System(part, {}), controlsOf("GAMG", 100 * tight)).performance;
    EXPECT_TRUE(performance.converged);
    EXPECT_LE(performance.nIterations, 20);
}

TEST(Pressure, CopesWithJumpsAndDecoupledRows)
{
    const Part part(hexahedra({24, 24, 12}), Partition::slabs);
    const auto isFixed = [](globalLabel cell) { return cell % 97 == 5; };
    const auto diffusivity = [&](globalLabel a, globalLabel b)
    {
        return isFixed(a) || isFixed(b) ? 0 : a % 24 < 11 && a / 24 % 24 < 13 ? 1e4 : 1;
    };
    const System system(part, {.mass = 1e-3, .diffusivity = diffusivity});
    const auto performance = solveChecked(system, controlsOf("GAMG", tight)).performance;
    EXPECT_TRUE(performance.converged);
    EXPECT_LE(performance.nIterations, 35);
}

TEST(Pressure, IsIndifferentToUnits)
{
    if (!inDouble)
    {
        GTEST_SKIP() << "these values are beyond a float";
    }
    const Part part(hexahedra({12, 12, 12}), Partition::slabs);
    const int usual = solveChecked(System(part, pressure), controlsOf("GAMG", 1e-9)).performance.nIterations;
    for (const auto& [matrixScale, sourceScale] : {std::pair(1e60, 1.0), {-1e-50, 1e60}, {1e45, 1e-50}})
    {
        System system(part, {.scale = matrixScale, .referenceCell = true});
        for (scalar& value : system.source)
        {
            value *= sourceScale;
        }
        EXPECT_NEAR(solveChecked(system, controlsOf("GAMG", 1e-9)).performance.nIterations, usual, 1);
    }
}

TEST(Pressure, RebuildsAggregatesThatHaveGoneStale)
{
    const Part part(hexahedra({64, 64, 1}), Partition::slabs);
    const auto along = [&](globalLabel stride)
    {
        return System(part, {.diffusivity = [=](globalLabel a, globalLabel b)
                             { return b - a == stride ? 1000.0 : 1.0; },
                             .referenceCell = true});
    };
    const Dictionary controls = controlsOf("GAMG", 100 * tight);
    const int fresh = solveChecked(along(64), controls).performance.nIterations;
    LinearSolvers solvers(part.graph());
    solveChecked(solvers, along(1), controls);
    EXPECT_EQ(solveChecked(solvers, along(64), controls).performance.nIterations, fresh);
}

TEST(Pressure, StartsFromTheCorrectionsOfEarlierSteps)
{
    const Part part(hexahedra({16, 16, 16}), Partition::slabs);
    System system(part, pressure);
    LinearSolvers solvers(part.graph());
    const auto iterationsAt = [&](double time, int seed)
    {
        Array<scalar> field = system.sampleField(seed);
        const Array<scalar> drift = system.sampleField(seed + 1);
        for (std::size_t i = 0; i < field.size(); ++i)
        {
            field[i] += static_cast<scalar>(time) * drift[i];
        }
        system.source = system.times(field);
        const auto performance = solveChecked(solvers, system, controlsOf("GAMG", 1e-4)).performance;
        EXPECT_TRUE(performance.converged);
        return performance.nIterations;
    };
    const int unaided = iterationsAt(0, 0);
    iterationsAt(0.1, 0);
    EXPECT_LE(iterationsAt(0.2, 0), unaided / 2);
    EXPECT_LE(iterationsAt(0, 5), unaided + 1);
}

TEST(Pressure, DampsAnOuterIterationThatSeesaws)
{
    const Part part(hexahedra({8, 8, 8}), Partition::slabs);
    System system(part, pressure);
    const Array<scalar> limit = system.sampleField();

    // Exact solves would mirror x about the limit for ever.
    const auto errorAfterSolves = [&](const std::string& relTol)
    {
        LinearSolvers solvers(part.graph());
        Array<scalar> x(limit.size(), 0);
        for (int solve = 0; solve < 60; ++solve)
        {
            Array<scalar> mirrored(limit.size());
            std::ranges::transform(limit, x, mirrored.begin(), [](scalar a, scalar b) { return 2 * a - b; });
            system.source = system.times(mirrored);
            const Array<scalar> initial = x;
            const auto performance =
                solvers.solve("x", system.view(), x, controlsOf("GAMG", 0, "relTol " + relTol + ";"));
            const double residual = system.residual(x, initial);
            EXPECT_LT(residual, std::stod(relTol) * system.residual(initial, initial));
            EXPECT_NEAR(performance.finalResidual, residual, 0.03 * residual);
        }
        return returnReduce(errorOf(system, x), maxOp<double>()) /
               returnReduce(errorOf(system, Array<scalar>(limit.size(), 0)), maxOp<double>());
    };
    EXPECT_LT(errorAfterSolves("0.1"), 0.02);
    EXPECT_NEAR(errorAfterSolves("0.001"), 1, 0.1);
}

TEST(Pressure, CoarsensAroundCellsWithHundredsOfNeighbours)
{
    constexpr globalLabel spacing = 200;
    const auto forFaces = [](const std::function<void(const Face&)>& visit)
    {
        for (globalLabel cell = 1; cell < 40 * spacing; ++cell)
        {
            visit({(cell - 1) / spacing * spacing, cell, 1});
        }
    };
    const Part part({40 * spacing, forFaces}, Partition::slabs);
    const auto performance =
        solveChecked(System(part, pressure), controlsOf("GAMG", 100 * tight)).performance;
    EXPECT_TRUE(performance.converged);
    EXPECT_LE(performance.nIterations, 80);
}

TEST(Pressure, KeepsItsIterationsWhileADensityJumpMoves)
{
    constexpr int n = 64;
    const Part part(hexahedra({n, n, 1}), Partition::slabs);
    const auto at = [&](int step)
    {
        // A wave that breaks into bubbles.
        const auto density = [=](globalLabel cell)
        {
            const auto [y, x] = std::div(static_cast<int>(cell), n);
            const double level = y - n / 2.0 + 14 * std::sin(0.15 * x - 0.06 * step) +
                                 9 * std::sin(0.5 * y + 0.1 * step) * std::sin(0.4 * x);
            return 1 + 999 * std::clamp(0.5 - level, 0.0, 1.0);
        };
        return System(
            part, {.diffusivity = [=](globalLabel a, globalLabel b) { return 2 / (density(a) + density(b)); },
                   .referenceCell = true});
    };
    const Dictionary controls = controlsOf("GAMG", inDouble ? 1e-7 : 1e-4);
    const int uniform = solveChecked(System(part, pressure), controls).performance.nIterations;
    LinearSolvers solvers(part.graph());
    for (int step = 0; step < 30; ++step)
    {
        System system = at(step);
        system.source = system.times(system.sampleField(step));
        const auto performance = solveChecked(solvers, system, controls).performance;
        EXPECT_LE(performance.nIterations, 2 * uniform) << "step " << step;
    }
}

TEST(Pressure, GivesTheSameBitsWhetherOrNotItIsToldThatAMatrixComesAgain)
{
    const Part part(hexahedra({12, 12, 6}), Partition::slabs);
    const System other(part, {.mass = 20, .convection = 1});
    System system(part, {.mass = 0.01});
    const auto last = static_cast<std::uint64_t>(UPstream::myProcNo() == UPstream::nProcs() - 1);
    std::array<LinearSolvers, 2> solvers{LinearSolvers(part.graph(true)), LinearSolvers(part.graph(true))};
    std::uint64_t id = 1;
    for (int solve = 0; solve < 10; ++solve)
    {
        // The matrix changes on one rank alone, and now and then another field's takes its place.
        if (solve % 3 == 2)
        {
            system.diag[0] += static_cast<scalar>(last);
            id += last;
        }
        system.source = system.times(system.sampleField(solve));
        std::array<Array<scalar>, 2> x;
        for (int told = 0; told < 2; ++told)
        {
            if (solve % 4 == 3)
            {
                solveChecked(solvers[told], other, controlsOf("smoothSolver", 0.1));
            }
            LinearSystem<scalar> view = system.view();
            view.coefficientsId = told * id;
            x[told].assign(part.cells.size(), 0);
            EXPECT_TRUE(solvers[told].solve("p", view, x[told], controlsOf("GAMG", 1e-3)).converged);
        }
        EXPECT_TRUE(x[0] == x[1]) << "solve " << solve;
    }
}

} // namespace halocline::model
