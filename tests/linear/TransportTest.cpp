#include "Fixtures.hpp"

namespace halocline::model
{

TEST(Transport, PicksAMethodThatConverges)
{
    struct Case
    {
        Box box;
        Physics physics;
        std::string solver;
        std::string method;
    };
    const auto faint = [](globalLabel, globalLabel) { return 1e-3; };
    const std::vector<Case> cases{
        {{12, 12, 8}, {.mass = 20, .convection = 2, .upwinding = 0}, "smoothSolver", "symGaussSeidel"},
        {{20, 30, 3, 1000}, {.mass = 1, .convection = 1}, "smoothSolver", "DILUBiCGStab"},
        {{40, 40, 1}, {.mass = 0.01, .convection = 1, .diffusivity = faint}, "PBiCGStab", "DILUBiCGStab"},
        {{30, 30, 1},
         {.mass = 0.3, .convection = 1, .upwinding = 0, .diffusivity = faint},
         "smoothSolver",
         "DILUBiCGStab"},
        {{50, 50, 1}, {.mass = 1e-3, .convection = 0.1}, "GAMG", "multigridBiCGStab"}};
    for (const Case& item : cases)
    {
        SCOPED_TRACE(&item - cases.data());
        const Part part(hexahedra(item.box), Partition::firstEmpty);
        const System system(part, item.physics);
        const auto [performance, x] = solveChecked(system, controlsOf(item.solver, tight));
        EXPECT_TRUE(performance.converged);
        EXPECT_EQ(performance.method, item.method);
        EXPECT_LT(errorOf(system, x), 1e4 * tight);
    }
}

TEST(Transport, LearnsToSweepAlongTheFlow)
{
    // Upwind differences in a flow towards lower numbers, which one backward sweep solves.
    constexpr globalLabel width = 16;
    const auto forFaces = [](const std::function<void(const Face&)>& visit)
    {
        for (globalLabel cell = width; cell < 40 * width; ++cell)
        {
            visit({cell - width, cell, 0.02, -1});
        }
    };
    const Part part({40 * width, forFaces}, Partition::slabs, UPstream::selfComm);
    const System system(part, {.mass = 0.1, .convection = 1});
    LinearSolvers solvers(part.graph());
    std::vector<int> counts;
    for (int solve = 0; solve < 8; ++solve)
    {
        const auto performance = solveChecked(solvers, system, controlsOf("smoothSolver", 1e-5)).performance;
        EXPECT_TRUE(performance.converged);
        counts.push_back(performance.nIterations);
    }
    EXPECT_LT(counts.back(), counts.front()) << testing::PrintToString(counts);
}

// Without diffusion the matrix is triangular, so one sweep along the flow is a direct solve.
TEST(Transport, SweepsRowByRowAlongLines)
{
    for (const double flux : {1, -1})
    {
        // The far couplings are irregular in the second case, which takes the slices out of their bands.
        for (const globalLabel scatter : {0, 7})
        {
            constexpr globalLabel n = 203;
            const auto forFaces = [=](const std::function<void(const Face&)>& visit)
            {
                for (globalLabel cell = 0; cell + 1 < n; ++cell)
                {
                    visit({cell, cell + 1, 0, flux});
                    if (const globalLabel far = cell + 8 + cell * scatter % 31; far < n)
                    {
                        visit({cell, far, 0, flux / 4});
                    }
                }
            };
            const Part part({n, forFaces}, Partition::slabs, UPstream::selfComm);
            const System system(part, {.mass = 0.1, .convection = 1});
            const auto [performance, x] =
                solveChecked(system, controlsOf("smoothSolver", 1e-4, "maxIter 1;"));
            EXPECT_EQ(performance.method, "symGaussSeidel");
            EXPECT_LT(errorOf(system, x), 1e-4) << flux << ' ' << scatter;
        }
    }
}

TEST(Transport, ReturnsToSweepingAlongLinesForGood)
{
    const Part part(hexahedra({40, 12, 1}), Partition::slabs, UPstream::selfComm);
    const auto alongLines = [](globalLabel a, globalLabel b) { return std::abs(a - b) == 1 ? 1 : 1e-3; };
    const System dominant(part, {.mass = 8, .convection = 1e-3, .diffusivity = alongLines});
    const System weak(part, {.mass = 1, .convection = 1e-3, .diffusivity = alongLines});
    const Dictionary controls = controlsOf("smoothSolver", 0, "relTol 1e-5;");
    const auto iterationsOf = [&](LinearSolvers& solvers, const System& system)
    { return solveChecked(solvers, system, controls).performance.nIterations; };

    LinearSolvers solvers(part.graph());
    const int byLines = iterationsOf(solvers, weak);
    const auto afterFastSolves = [&]
    {
        for (int solve = 0; solve < 6; ++solve)
        {
            iterationsOf(solvers, dominant);
        }
        return iterationsOf(solvers, weak);
    };
    EXPECT_GT(afterFastSolves(), byLines + 1);
    EXPECT_LE(afterFastSolves(), byLines + 1);
}

TEST(Transport, StartsSweepsFromTheSolvesBefore)
{
    const Part part(hexahedra({12, 12, 8}), Partition::firstEmpty);
    System system(part, {.mass = 2, .convection = 1});
    const Array<scalar> first = system.source;
    const Array<scalar> second = system.times(system.sampleField(1));
    LinearSolvers solvers(part.graph());
    const auto solveAt = [&](scalar time)
    {
        std::ranges::transform(first, second, system.source.begin(), [time](scalar a, scalar b)
                               { return std::cos(time) * a + std::sin(time) * b; });
        const auto performance = solveChecked(solvers, system, controlsOf("smoothSolver", 1e-4)).performance;
        EXPECT_TRUE(performance.converged);
        EXPECT_EQ(performance.method, "symGaussSeidel");
        return performance.nIterations;
    };
    std::vector<int> counts(10);
    std::ranges::generate(counts, [&, step = 0]() mutable
                          { return solveAt(scalar(0.05) * static_cast<scalar>(step++)); });
    EXPECT_LT(2 * counts.back(), counts.front()) << testing::PrintToString(counts);

    // A source that is like none of them is solved as well as ever.
    system.source = system.times(system.sampleField(2));
    EXPECT_TRUE(solveChecked(solvers, system, controlsOf("smoothSolver", 1e-4)).performance.converged);
}

// Sweeps keep a positive field positive. A start from earlier solves need not, and k must stay above zero.
TEST(Transport, KeepsLooseSolvesPositive)
{
    const Part part(hexahedra({40, 6, 6}), Partition::slabs);
    System system(part, {.mass = 1, .convection = 0.1});
    LinearSolvers solvers(part.graph());
    for (int step = 0; step < 20; ++step)
    {
        // One end grows steadily, while the other dies out.
        for (localIndex row = 0; row < part.nRows; ++row)
        {
            const globalLabel column = part.cells[row] % 40;
            const int strength = column < 4    ? std::max(8 - step, 0)
                                 : column < 20 ? 0
                                 : column < 30 ? 100
                                               : 10 * step;
            system.source[row] = static_cast<scalar>(strength);
        }
        const auto x = solveChecked(solvers, system, controlsOf("smoothSolver", 0, "relTol 0.05;")).x;
        EXPECT_GE(std::ranges::min(x), 0) << step;
    }
}

TEST(Transport, SolvesRowsWhoseNeighboursLieFarApart)
{
    constexpr globalLabel n = 80000;
    const auto forFaces = [](const std::function<void(const Face&)>& visit)
    {
        for (globalLabel cell = 0; cell < n / 2; cell += 3)
        {
            visit({cell, n - 1 - cell, 1, 1});
        }
    };
    const Part part({n, forFaces}, Partition::slabs);
    const System system(part, {.mass = 5, .convection = 1});
    EXPECT_LT(errorOf(system, solveChecked(system, controlsOf("smoothSolver", 1e-5)).x), 1e-3);
}

TEST(Transport, SolvesComponentsWithTheirOwnDiagonalsAndGhostFactors)
{
    const Part part(hexahedra({6, 15, 7, 1, true}), Partition::slabs);
    const vector factors(1, scalar{0.5}, -1);
    const vector extra(3, 0, 40);
    for (const double mass : {20.0, 0.05})
    {
        const System shared(part, {.mass = mass, .convection = 1});
        std::vector<localIndex> extraRows;
        for (localIndex row = 0; row < part.nRows; ++row)
        {
            extraRows.insert(extraRows.end(), part.cells[row] % 7 == 0 ? 2 : 0, row);
        }
        const std::vector<vector> extraDiag(extraRows.size(), extra);
        const std::vector<vector> ghostFactors(part.cells.size() - part.nRows, factors);

        // Each component's source comes from a scalar system with the extras worked into its coefficients.
        std::vector<vector> source(part.nRows);
        for (int c = 0; c < 3; ++c)
        {
            System own = shared;
            for (const localIndex row : extraRows)
            {
                own.diag[row] += extra[c];
            }
            for (std::size_t face = 0; face < part.owner.size(); ++face)
            {
                own.upper[face] *= part.neighbour[face] < part.nRows ? 1 : factors[c];
                own.lower[face] *= part.owner[face] < part.nRows ? 1 : factors[c];
            }
            const Array<scalar> product = own.times(own.sampleField(c));
            for (localIndex row = 0; row < part.nRows; ++row)
            {
                source[row][c] = product[row];
            }
        }

        LinearSolvers solvers(part.graph());
        for (const std::array<bool, 3> solved :
             {std::array{true, true, true}, {true, false, true}, {false, true, false}})
        {
            std::vector<vector> x(part.cells.size(), vector::Constant(7));
            const LinearSystem<vector> system{shared.diag, shared.upper, shared.lower, source,
                                              extraRows,   extraDiag,    ghostFactors, solved};
            const auto performances = solvers.solve("U", system, x, controlsOf("smoothSolver", tight));
            for (int c = 0; c < 3; ++c)
            {
                EXPECT_EQ(performances[c].converged, solved[c]);
                const Array<scalar> exact = shared.sampleField(c);
                double error = 0;
                for (localIndex row = 0; row < part.nRows; ++row)
                {
                    error = std::max<double>(error, std::abs(x[row][c] - (solved[c] ? exact[row] : 7)));
                }
                EXPECT_LE(error, solved[c] ? 1e4 * tight : 0) << "component " << c << ", mass " << mass;
            }
        }
    }
}

} // namespace halocline::model
