#include "Benchmark.hpp"

#include <linear/detail/Equation.hpp>
#include <linear/detail/multigrid/smoothers.hpp>

namespace halocline::benchmark
{
namespace
{

using namespace linear;

/// a = b + s c, counted as 24 bytes an item (McCalpin 1995).
class Triad
{
public:
    double bytesPerSecond()
    {
        const auto body = [a = a_.data(), b = b_.data(), c = c_.data()]<class L>(L, localIndex i)
        { L::store(a + i, L::load(b + i) + 3 * L::load(c + i)); };
        return 24.0 * size * UPstream::nProcs() / timeOf([&] { forRows<double>(size, body); });
    }

private:
    static constexpr localIndex size = 1 << 23;
    Array<double> a_ = Array<double>(size, 0);
    Array<double> b_ = Array<double>(size, 1);
    Array<double> c_ = Array<double>(size, 2);
};

void reportKernels(const char* meshName, const model::Mesh& mesh, Triad& triad)
{
    const model::Part part(mesh, model::Partition::slabs);
    const model::System system(part, {.mass = 1});
    FaceMatrix faceMatrix(part.graph());
    faceMatrix.allocateValues();
    const SlicedPattern& pattern = faceMatrix.pattern();
    const Matrix matrix = faceMatrix.matrix();
    const localIndex n = pattern.nPaddedRows();
    std::vector<Array<float>> store(12, Array<float>(pattern.nColumns(), 1));
    std::array<float*, 12> v{};
    std::transform(store.begin(), store.end(), v.begin(), [](Array<float>& values) { return values.data(); });
    const std::array<Component, 3> components{{{v[9], {}}, {v[10], {}}, {v[11], {}}}};
    const auto three = [&](int first) { return Vectors(&v[first], 3); };

    Tally tally(part.comm, false);
    Equation equation(faceMatrix, tally);
    Array<scalar> x = system.sampleField(1);
    Array<double> solution(pattern.nColumns());
    Unknown unknown{.x = solution.data(), .r = v[0], .own = components[0]};
    const std::array unknowns{&unknown};
    equation.load({1, system.diag, system.upper, {}, system.source.data(), {}, nullptr, {}, x.data()},
                  unknowns, false);
    equation.begin(unknowns, true, false);

    // Each array counts once, as in the triad, and the matrix counts without its padding.
    const double nEntries = 2.0 * static_cast<double>(part.owner.size());
    const double indexBytes =
        static_cast<double>(pattern.indexBytes()) * std::min(1.0, nEntries / pattern.nPositions());
    const double matrixBytes = 4 * nEntries + indexBytes;
    const auto report = [&](const char* name, double bytes, const auto& kernel)
    {
        reduce(bytes, sumOp<double>());
        std::vector<double> rates;
        std::vector<double> triads;
        for (int turn = 0; turn < 9; ++turn)
        {
            triads.push_back(triad.bytesPerSecond());
            rates.push_back(bytes / timeOf(kernel));
            tally.reduce();
        }
        Info << fmt::format("{:<11}{:<28}{:>11.0f}{:>8.1f}{:>12.1f}{:>8.0f} %\n", meshName, name,
                            bytes / static_cast<double>(mesh.nCells), median(rates) / 1e9,
                            median(triads) / 1e9, 100 * median(rates) / median(triads));
    };
    report("matrix product", matrixBytes + 16.0 * n,
           [&] { multiplyAndDot(matrix, v[9], v[1], v[0], v[0], v[2], tally.next(4)); });
    const LevelEquation level{matrix, v[9], v[3], v[0]};
    report("Jacobi smoother", matrixBytes + 20.0 * n, [&] { jacobiSmooth(level, 1, v[1], v[2]); });
    report("Gauss-Seidel smoother", matrixBytes + 16.0 * n, [&] { gaussSeidelSmooth(level, v[1]); });
    report("product, 3 components", matrixBytes + 36.0 * n,
           [&] { multiply(matrix, components, three(3), three(6)); });
    report("residual in double", matrixBytes + 4 * nEntries + 28.0 * n,
           [&] { equation.updateResiduals(unknowns); });
    report("Krylov update", 32.0 * n,
           [&] { advance(n, 1, v[1], solution.data(), 1, v[2], v[0], tally.next()); });
}

} // namespace

void reportBandwidth(int n)
{
    Info << fmt::format("{:<11}{:<28}{:>11}{:>8}{:>12}{:>10}\n", "mesh", "kernel", "bytes/cell", "GB/s",
                        "triad GB/s", "share");
    Triad triad;
    reportKernels("hexahedra", model::hexahedra({n, n, n}), triad);
    reportKernels("tetrahedra", model::tetrahedra(n * 11 / 20), triad);
    reportKernels("polyhedra", model::polyhedra(n * 4 / 5), triad);
}

} // namespace halocline::benchmark
