#include "Benchmark.hpp"

#include <io/Dictionary.hpp>

#include <malloc.h>

#include <cmath>
#include <numbers>

namespace halocline::benchmark
{
namespace
{

constexpr double tolerance = 3e-4;
constexpr int nTurns = 5;

/// A Poisson problem between walls, with a reference cell and a source that is both smooth and rough.
class PressureProblem
{
public:
    explicit PressureProblem(const model::Mesh& mesh)
        : part_(mesh, model::Partition::slabs), system_(part_, {.referenceCell = true})
    {
        double sum = 0;
        for (localIndex row = 0; row < part_.nRows; ++row)
        {
            const double place = static_cast<double>(part_.cells[row]) / static_cast<double>(mesh.nCells);
            system_.source[row] = static_cast<scalar>(std::cos(3 * std::numbers::pi * place) +
                                                      model::randomOf(part_.cells[row]));
            sum += system_.source[row];
        }
        const double mean = returnReduce(sum, sumOp<double>()) / static_cast<double>(mesh.nCells);
        for (scalar& value : system_.source)
        {
            value -= static_cast<scalar>(mean);
        }
    }

    const model::System& system() const { return system_; }
    Array<scalar> zeros() const { return Array<scalar>(part_.cells.size(), 0); }

private:
    model::Part part_;
    model::System system_;
};

double heapBytes()
{
    const struct mallinfo2 heap = mallinfo2();
    return returnReduce(static_cast<double>(heap.uordblks + heap.hblkhd), sumOp<double>());
}

class OurSolver
{
public:
    explicit OurSolver(const PressureProblem& problem, bool reproducible = false)
        : bytes(-heapBytes()), problem_(problem)
    {
        firstSeconds = timeOf([&] { solvers_.emplace(problem.system().part.graph(reproducible)); });
        firstSeconds += solve();
        bytes += heapBytes();
    }

    /// Includes taking in the coefficients and refreshing the hierarchy.
    double solve()
    {
        // Solves with the same relTol would start from the earlier ones' correction, here the answer itself.
        controls_.set("relTol", 1e-15 * ++nSolves_);
        Array<scalar> x = problem_.zeros();
        const double seconds = timeOf(
            [&] { nIterations = solvers_->solve("p", problem_.system().view(), x, controls_).nIterations; });
        if (const double residual = problem_.system().residual(x, problem_.zeros()); !(residual < tolerance))
        {
            throw Error("the solve left a residual of {}", residual);
        }
        return seconds;
    }

    double bytes;
    double firstSeconds = 0;
    int nIterations = 0;

private:
    const PressureProblem& problem_;
    Dictionary controls_ = Dictionary::parse(fmt::format("solver GAMG; tolerance {};", tolerance));
    std::optional<LinearSolvers> solvers_;

    int nSolves_ = 0;
};

void reportHypre(int n)
{
    const PressureProblem problem(model::hexahedra({n, n, n}));
    OurSolver ours(problem);
    Info << fmt::format("Pressure on {}^3 cells, residual down by {}. Halocline: {} iterations; {:.3f} s "
                        "with set-up.\n",
                        n, tolerance, ours.nIterations, ours.firstSeconds)
         << fmt::format("{:<30}{:>11}{:>10}{:>9}{:>13}{:>7}\n", "hypre PCG with BoomerAMG", "iterations",
                        "set-up s", "solve s", "Halocline s", "ratio");
    for (const HyprePeer::Setting& setting : HyprePeer::settings())
    {
        // hypre stops by another norm, so it is given just the iterations that ours asks for.
        HyprePeer peer(problem.system(), setting);
        int nIterations = 2;
        do
        {
            peer.solve(++nIterations);
        } while (problem.system().residual(peer.solution(), problem.zeros()) >= tolerance &&
                 nIterations < 100);

        std::vector<double> theirSeconds;
        std::vector<double> ourSeconds;
        for (int turn = 0; turn < nTurns; ++turn)
        {
            theirSeconds.push_back(peer.solve(nIterations));
            ourSeconds.push_back(ours.solve());
        }
        Info << fmt::format("{:<30}{:>11}{:>10.3f}{:>9.3f}{:>13.3f}{:>7.1f}\n", setting.name, nIterations,
                            peer.setUpSeconds(), median(theirSeconds), median(ourSeconds),
                            median(theirSeconds) / median(ourSeconds));
    }
}

void reportSolve(const std::string& name, const model::Mesh& mesh, bool reproducible = false)
{
    const PressureProblem problem(mesh);
    OurSolver ours(problem, reproducible);
    std::vector<double> seconds(nTurns);
    std::generate(seconds.begin(), seconds.end(), [&] { return ours.solve(); });
    const auto nCells = static_cast<double>(mesh.nCells);
    Info << fmt::format("{:<22}{:>10}{:>11}{:>15.0f}{:>15.0f}{:>12.0f}\n", name, mesh.nCells,
                        ours.nIterations, 1e9 * ours.firstSeconds / nCells, 1e9 * median(seconds) / nCells,
                        ours.bytes / nCells);
}

void reportMeshes(int n)
{
    Info << fmt::format("{:<22}{:>10}{:>11}{:>15}{:>15}{:>12}\n", "pressure solve", "cells", "iterations",
                        "first ns/cell", "later ns/cell", "kept B/cell");
    for (const int edge : {n * 32 / 100, n, n * 216 / 100})
    {
        reportSolve("cube", model::hexahedra({edge, edge, edge}));
    }
    reportSolve("cube, reproducible", model::hexahedra({n, n, n}), true);
    reportSolve("aspect ratio 1000", model::hexahedra({n, n, n, 1000}));
    reportSolve("tetrahedra", model::tetrahedra(n * 11 / 20));
    reportSolve("polyhedra", model::polyhedra(n));
    reportSolve("plane", model::hexahedra({2 * n, n * 3 / 5, 1, 10}));
}

void reportIterations(int n)
{
    const PressureProblem problem(model::hexahedra({n, n, n}));
    Info << fmt::format("Pressure on {}^3 cells and {} ranks: {} iterations\n", n, UPstream::nProcs(),
                        OurSolver(problem).nIterations);
}

void run(const std::vector<std::string>& words)
{
    const std::string part = words.empty() ? "all" : words[0];
    const int n = words.size() > 1 ? std::stoi(words[1]) : 100;
    const std::vector<std::string> parts{"all", "bandwidth", "hypre", "meshes", "iterations"};
    if (std::find(parts.begin(), parts.end(), part) == parts.end())
    {
        throw Error("{}\nusage: linearBenchmark [part [cells along an edge]]",
                    unknownChoice("part", part, parts));
    }
    const auto runPart = [&](std::string_view name, void (*report)(int), int size)
    {
        if (part == name || part == "all")
        {
            report(size);
            Info << '\n' << std::flush;
        }
    };
    runPart("bandwidth", reportBandwidth, 2 * n);
    runPart("hypre", reportHypre, n);
    runPart("meshes", reportMeshes, n);
    runPart("iterations", reportIterations, n);
}

} // namespace
} // namespace halocline::benchmark

int main(int argc, char** argv)
{
    try
    {
        const halocline::ParallelRun parallel(argc, argv);
        halocline::retainFreedMemory();
        halocline::benchmark::run({argv + 1, argv + argc});
    }
    catch (const std::exception& error)
    {
        halocline::UPstream::fail(error.what());
    }
}
