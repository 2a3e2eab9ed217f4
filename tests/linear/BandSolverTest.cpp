#include "Fixtures.hpp"

#include <linear/detail/matrix/FaceMatrix.hpp>
#include <linear/detail/multigrid/BandSolver.hpp>

namespace halocline::model
{
namespace
{

/// The direct solution, for a matrix whose rows add up to `rowSums`.
Array<scalar> solveDirectly(const System& system, const Array<scalar>& rowSums, bool symmetric)
{
    const linear::FaceMatrix matrix(system.part.graph());
    const Array<scalar>& lower = system.lower.empty() ? system.upper : system.lower;
    Array<float> values(matrix.pattern().nPositions());
    matrix.gatherValues(system.upper, lower, 1, values.data());
    linear::BandSolver solver(matrix.weightedGraph(system.upper, lower, 1));

    Array<float> sums(rowSums.begin(), rowSums.end());
    solver.factorise({&matrix.pattern(), values.data()}, sums.data(), symmetric);
    EXPECT_TRUE(solver.suits(sums.data()));
    sums.back() = 1.1F * sums.back() + 1e-20F;
    EXPECT_FALSE(solver.suits(sums.data()));

    const Array<float> b(system.source.begin(), system.source.end());
    Array<float> x(b.size());
    solver.solve(b.data(), x.data());
    return {x.begin(), x.end()};
}

} // namespace

TEST(BandSolver, RecoversTheFieldThatASourceWasMadeFrom)
{
    for (const Mesh& mesh : {hexahedra({1, 1, 1}), hexahedra({23, 9, 1}), tetrahedra(3), polyhedra(5)})
    {
        const Part part(mesh, Partition::slabs, UPstream::selfComm, true);
        for (const double convection : {0, 3})
        {
            const System system(part, {.mass = 0.1, .convection = convection});
            const Array<scalar> rowSums = system.times(Array<scalar>(part.nRows, 1));
            EXPECT_LT(errorOf(system, solveDirectly(system, rowSums, convection == 0)), 1e-4);
        }
    }
}

TEST(BandSolver, GivesASingularMatrixWithJumpsASolutionOfOrdinarySize)
{
    const Part part(hexahedra({12, 12, 1}), Partition::slabs, UPstream::selfComm);
    const auto diffusivity = [](globalLabel a, globalLabel b)
    { return std::min(a, b) % 12 < 6 ? 1e3 : 1e-3; };
    const System system(part, {.diffusivity = diffusivity});
    const Array<scalar> x = solveDirectly(system, Array<scalar>(part.nRows, 0), true);
    EXPECT_LT(system.residual(x, Array<scalar>(part.nRows, 0)), 1e-4);
    EXPECT_EQ(std::ranges::count(x, 0), 1);
}

TEST(BandSolver, FindsANarrowBandHoweverTheRowsAreNumbered)
{
    const Part part(hexahedra({100, 5, 1}), Partition::slabs, UPstream::selfComm, true);
    const linear::FaceMatrix matrix(part.graph());
    EXPECT_LE(linear::BandSolver(matrix.weightedGraph(part.weights, part.weights, 1)).cost(),
              500 * 7 * 7 / 2);
}

} // namespace halocline::model
