#include "Fixtures.hpp"

#include <io/unreadKeys.hpp>

#include <cmath>

namespace halocline::model
{

class Stopping : public testing::TestWithParam<Physics>
{
protected:
    const Part part{hexahedra({10, 10, 10}), Partition::slabs};
    System system{part, GetParam()};
    LinearSolvers solvers{part.graph()};
};

INSTANTIATE_TEST_SUITE_P(EachMethod, Stopping,
                         testing::Values(pressure, Physics{.mass = 20, .convection = 1},
                                         Physics{.mass = 0.01, .convection = 1}),
                         [](const auto& item)
                         { return (std::array{"multigrid", "sweeps", "DILU"})[item.index]; });

TEST_P(Stopping, NormalisesTheResidualByTheMeanOfTheField)
{
    const Array<scalar> initial = system.sampleField(1);
    Array<scalar> x = initial;
    const SolverPerformance performance =
        solvers.solve("x", system.view(), x, controlsOf("PBiCGStab", 0, "relTol 0.05;"));
    EXPECT_NEAR(performance.initialResidual, system.residual(initial, initial), 10 * tight);
    EXPECT_NEAR(performance.finalResidual, system.residual(x, initial),
                1e-4 * performance.finalResidual + 10 * tight);
    EXPECT_TRUE(performance.converged);
    EXPECT_LT(performance.finalResidual, 0.05 * performance.initialResidual);
    EXPECT_GT(performance.finalResidual, 1e-5 * performance.initialResidual);
}

TEST_P(Stopping, HonoursMinIterAndMaxIter)
{
    const auto run = [&](double tolerance, const std::string& limits)
    { return solveChecked(solvers, system, controlsOf("PBiCGStab", tolerance, limits)).performance; };
    EXPECT_EQ(run(2, "").nIterations, 0);
    EXPECT_EQ(run(2, "minIter 2;").nIterations, 2);
    EXPECT_EQ(run(0, "maxIter 0;").nIterations, 0);
    const SolverPerformance cutShort = run(0, "maxIter 2;");
    EXPECT_EQ(cutShort.nIterations, 2);
    EXPECT_FALSE(cutShort.converged);
    EXPECT_TRUE(cutShort.cutShort);
}

TEST_P(Stopping, EndsAtRoundingLevel)
{
    const SolverPerformance performance =
        solveChecked(solvers, system, controlsOf("PBiCGStab", 0)).performance;
    EXPECT_LT(performance.finalResidual, tight / 10);
    EXPECT_LT(performance.nIterations, 250);
    EXPECT_TRUE(performance.converged);
}

TEST_P(Stopping, LeavesAZeroSolutionAlone)
{
    system.source.assign(part.nRows, 0);
    Array<scalar> x(part.cells.size(), 0);
    const SolverPerformance performance =
        solvers.solve("x", system.view(), x, controlsOf("GAMG", 0, "minIter 1;"));
    EXPECT_TRUE(performance.converged);
    EXPECT_EQ(performance.finalResidual, 0);
    EXPECT_EQ(std::count(x.begin(), x.end(), 0), x.size());
}

TEST_P(Stopping, ReturnsANonFiniteResidualAtOnceAndRecovers)
{
    System broken = system;
    if (UPstream::master())
    {
        broken.source[3] = std::nan("");
    }
    Array<scalar> x(part.cells.size(), 0);
    const SolverPerformance performance = solvers.solve("x", broken.view(), x, controlsOf("PBiCGStab", 1e-5));
    EXPECT_FALSE(std::isfinite(performance.finalResidual));
    EXPECT_FALSE(performance.converged);
    EXPECT_EQ(performance.nIterations, 0);
    EXPECT_TRUE(solveChecked(solvers, system, controlsOf("PBiCGStab", 1e-5)).performance.converged);
}

TEST(Controls, AcceptTheUsualEntries)
{
    for (const char* text :
         {"solver PCG; preconditioner { preconditioner GAMG; smoother DICGaussSeidel; nVcycles 2; }",
          "solver GAMG; smoother GaussSeidel; nCellsInCoarsestLevel 20; agglomerator faceAreaPair;",
          "solver PBiCG; preconditioner DILU;", "solver smoothSolver; smoother symGaussSeidel; nSweeps 2;"})
    {
        EXPECT_NO_THROW(LinearSolvers::validate(Dictionary::parse(text))) << text;
    }
}

TEST(Controls, RefuseWithFileLineAndChoices)
{
    const std::vector<std::pair<std::string, std::string>> faults{
        {"\nsolver GAMC;", "PBiCGStab"},
        {"solver PCG;\npreconditioner DICE;", "FDIC"},
        {"solver PCG; preconditioner {\npreconditioner ILU; }", "DILU"},
        {"solver GAMG;\nsmoother Gauss;", "symGaussSeidel"},
        {"solver PBiCICG; tolerance (1 1 1);\ntype coupled;", "segregated"},
        {"solver GAMG;\nrelTol -1;", "negative"}};
    for (const auto& [text, hint] : faults)
    {
        try
        {
            LinearSolvers::validate(Dictionary::parse(text, "fvSolution"));
            ADD_FAILURE() << "accepted " << text;
        }
        catch (const Error& error)
        {
            const std::string message = error.what();
            for (const std::string& expected : {std::string("fvSolution"), std::string("2"), hint})
            {
                EXPECT_NE(message.find(expected), std::string::npos) << message;
            }
        }
    }
}

TEST(Controls, LeaveOnlyUnknownSettingsUnread)
{
    const Dictionary controls = Dictionary::parse(
        "solver PCG; relTool 0.1; nSweeps 2; preconditioner { preconditioner GAMG; relTol 0; nVcycles 2; }",
        "fvSolution");
    controls.audit();
    LinearSolvers::validate(controls);
    testing::internal::CaptureStdout();
    warnOfUnreadKeys(UPstream::worldComm);
    const std::string said = testing::internal::GetCapturedStdout();
    EXPECT_EQ(said.find("relTool") != std::string::npos, UPstream::master());
    EXPECT_EQ(said.find("nSweeps"), std::string::npos) << said;
    EXPECT_EQ(said.find("nVcycles"), std::string::npos) << said;
}

TEST(Sizes, AreChecked)
{
    const Part part(hexahedra({4, 4, 4}), Partition::slabs, UPstream::selfComm);
    const System system(part, pressure);
    Array<scalar> tooShort(part.nRows - 1, 0);
    EXPECT_THROW(LinearSolvers(part.graph()).solve("p", system.view(), tooShort, controlsOf("GAMG", 1)),
                 Error);
    MatrixGraph graph = part.graph();
    graph.globalRows = graph.globalRows.first(--graph.nRows);
    EXPECT_THROW(LinearSolvers{graph}, Error);
}

} // namespace halocline::model
