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
        {{12, 12, 8}, {.mass = 20, .convection = 2, .upwinding = 0}, "smoothSolver", "Jacobi"},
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
