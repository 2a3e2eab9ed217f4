#include "ModelProblem.hpp"

#include <cmath>
#include <map>
#include <numbers>

namespace halocline::model
{

using FaceVisitor = std::function<void(const Face&)>;

double randomOf(globalLabel key)
{
    // The SplitMix64 finaliser (Steele, Lea and Flood 2014).
    auto bits = static_cast<std::uint64_t>(key) + 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return std::ldexp(static_cast<double>((bits ^ bits >> 31) >> 11), -53);
}

Mesh hexahedra(const Box& box)
{
    const auto forFaces = [box](const FaceVisitor& visit)
    {
        const auto [nx, ny, nz, aspectRatio, periodic] = box;
        std::vector<double> dy(ny);
        for (int j = 0; j < ny; ++j)
        {
            dy[j] = std::pow(aspectRatio, static_cast<double>(j + 1 - ny) / std::max(ny - 1, 1));
        }

        // Fluxes are differences of a stream function, so they leave no divergence.
        const auto stream = [&box](int i, int j)
        {
            return box.nx * std::sin(std::numbers::pi * i / box.nx) *
                   std::sin(std::numbers::pi * j / box.ny) / 3;
        };
        const globalLabel plane = globalLabel{nx} * ny;
        for (globalLabel cell = 0; cell < plane * nz; ++cell)
        {
            const auto i = static_cast<int>(cell % nx);
            const auto j = static_cast<int>(cell / nx % ny);
            const double corner = stream(i + 1, j + 1);
            if (i + 1 < nx || periodic)
            {
                visit(
                    {cell, i + 1 < nx ? cell + 1 : cell - i, dy[j], corner - stream(i + 1, j), i + 1 == nx});
            }
            if (j + 1 < ny)
            {
                visit({cell, cell + nx, 2 / (dy[j] + dy[j + 1]), stream(i, j + 1) - corner});
            }
            if (cell / plane + 1 < nz)
            {
                visit({cell, cell + plane, dy[j]});
            }
        }
    };
    return {globalLabel{box.nx} * box.ny * box.nz, forFaces};
}

Mesh tetrahedra(int n)
{
    const auto forFaces = [n](const FaceVisitor& visit)
    {
        // Each tetrahedron of a cube is a path along the three axes in some order (Kuhn 1960).
        const std::vector<std::array<int, 3>> orders{{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                                     {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
        const auto indexOf = [&](int a, int b, int c)
        { return std::find(orders.begin(), orders.end(), std::array{a, b, c}) - orders.begin(); };
        const std::array<globalLabel, 3> strides{1, n, globalLabel{n} * n};
        for (globalLabel cell = 0; cell < 6 * strides[2] * n; ++cell)
        {
            const globalLabel cube = cell / 6;
            const auto [a, b, c] = orders[cell % 6];
            const globalLabel across =
                cube / strides[a] % n + 1 < n ? 6 * (cube + strides[a]) + indexOf(b, c, a) : -1;
            for (const globalLabel other : {6 * cube + indexOf(b, a, c), 6 * cube + indexOf(a, c, b), across})
            {
                if (other > cell)
                {
                    visit({cell, other, 0.5 + randomOf(7 * cell + other)});
                }
            }
        }
    };
    return {globalLabel{6} * n * n * n, forFaces};
}

Mesh polyhedra(int n)
{
    const auto forFaces = [n](const FaceVisitor& visit)
    {
        const globalLabel plane = globalLabel{n} * n;
        for (globalLabel cell = 0; cell < plane * n; ++cell)
        {
            for (int corner = 1; corner < 8; ++corner)
            {
                const std::array<int, 3> step{corner & 1, corner >> 1 & 1, corner >> 2};
                const bool inside =
                    cell % n + step[0] < n && cell / n % n + step[1] < n && cell / plane + step[2] < n;
                const double size = randomOf(8 * cell + corner);
                if (inside && (step[0] + step[1] + step[2] == 1 || size > 0.4))
                {
                    visit({cell, cell + step[0] + step[1] * n + step[2] * plane, 0.01 + size * size});
                }
            }
        }
    };
    return {globalLabel{n} * n * n, forFaces};
}

Part::Part(const Mesh& mesh, Partition partition, Communicator communicator, bool scrambleIds)
    : comm(communicator)
{
    const int me = UPstream::myProcNo(comm);
    const int nRanks = UPstream::nProcs(comm);
    const int first = partition == Partition::firstEmpty && nRanks > 1 ? 1 : 0;
    const auto rankOf = [&](globalLabel cell)
    {
        return partition == Partition::scattered
                   ? static_cast<int>(randomOf(-cell) * nRanks)
                   : static_cast<int>(first + cell * (nRanks - first) / mesh.nCells);
    };
    std::vector<localIndex> rowOf(mesh.nCells, -1);
    for (globalLabel cell = 0; cell < mesh.nCells; ++cell)
    {
        if (rankOf(cell) == me)
        {
            rowOf[cell] = nRows++;
            cells.push_back(cell);
        }
    }

    // Every face gets a ghost of its own. Both ranks meet their shared faces in the same order.
    std::map<int, ExchangePlan::Neighbour> byRank;
    const auto ghostOf = [&](globalLabel cell)
    {
        byRank[rankOf(cell)].receive.push_back(static_cast<localIndex>(cells.size()));
        cells.push_back(cell);
        return static_cast<localIndex>(cells.size() - 1);
    };
    mesh.forFaces(
        [&](const Face& face)
        {
            const auto add = [&](localIndex from, localIndex to)
            {
                owner.push_back(from);
                neighbour.push_back(to);
                weights.push_back(static_cast<scalar>(face.weight));
                fluxes.push_back(static_cast<scalar>(face.flux));
            };
            const localIndex from = rowOf[face.owner];
            const localIndex to = rowOf[face.neighbour];
            if (from >= 0 && to >= 0 && !face.cyclic)
            {
                add(from, to);
                return;
            }
            if (from >= 0)
            {
                add(from, ghostOf(face.neighbour));
            }
            if (to >= 0)
            {
                add(ghostOf(face.owner), to);
                byRank[rankOf(face.owner)].send.push_back(to);
            }
            if (from >= 0)
            {
                byRank[rankOf(face.neighbour)].send.push_back(from);
            }
        });
    std::vector<ExchangePlan::Neighbour> neighbours;
    for (auto& [rank, lists] : byRank)
    {
        lists.rank = rank;
        neighbours.push_back(std::move(lists));
    }
    plan = ExchangePlan(std::move(neighbours), comm);

    for (const globalLabel cell : cells)
    {
        ids.push_back(scrambleIds ? static_cast<globalLabel>(randomOf(cell) * 1e6) * mesh.nCells + cell
                                  : cell);
    }
}

MatrixGraph Part::graph(bool reproducible) const
{
    return {nRows,  static_cast<localIndex>(cells.size()) - nRows,
            owner,  neighbour,
            ids,    &plan,
            comm,   reproducible,
            weights};
}

System::System(const Part& rows, const Physics& physics)
    : part(rows), diag(rows.cells.size(), static_cast<scalar>(physics.scale * physics.mass))
{
    for (std::size_t face = 0; face < part.owner.size(); ++face)
    {
        const double flux = physics.convection * part.fluxes[face];
        const double diffusion = part.weights[face] * physics.diffusivity(part.cells[part.owner[face]],
                                                                          part.cells[part.neighbour[face]]) +
                                 physics.upwinding * std::abs(flux) / 2;
        upper.push_back(static_cast<scalar>(physics.scale * (flux / 2 - diffusion)));
        const auto opposite = static_cast<scalar>(physics.scale * (-flux / 2 - diffusion));
        if (physics.convection != 0)
        {
            lower.push_back(opposite);
        }
        diag[part.owner[face]] -= upper.back();
        diag[part.neighbour[face]] -= opposite;
    }
    diag.resize(part.nRows);
    if (physics.referenceCell && part.nRows > 0 && part.cells[0] == 0)
    {
        diag[0] *= 2;
    }
    source = times(sampleField());
}

LinearSystem<scalar> System::view() const
{
    return {.diag = diag, .upper = upper, .lower = lower, .source = source};
}

Array<scalar> System::sampleField(int seed) const
{
    Array<scalar> field;
    for (const globalLabel cell : part.cells)
    {
        const auto place = static_cast<double>(cell);
        field.push_back(static_cast<scalar>(std::sin(1e-4 * place + seed) + 0.1 * randomOf(3 * cell + seed)));
    }
    return field;
}

Array<scalar> System::times(Array<scalar> x) const
{
    part.plan.exchange(std::span(x));
    Array<scalar> product(x.size(), 0);
    for (localIndex row = 0; row < part.nRows; ++row)
    {
        product[row] = diag[row] * x[row];
    }
    for (std::size_t face = 0; face < part.owner.size(); ++face)
    {
        product[part.owner[face]] += upper[face] * x[part.neighbour[face]];
        product[part.neighbour[face]] += (lower.empty() ? upper : lower)[face] * x[part.owner[face]];
    }
    product.resize(part.nRows);
    return product;
}

double System::residual(const Array<scalar>& x, const Array<scalar>& initial) const
{
    const auto sum = [this](const auto& term)
    {
        double total = 0;
        for (localIndex row = 0; row < part.nRows; ++row)
        {
            total += term(row);
        }
        return returnReduce(total, sumOp<double>(), UPstream::msgType(), part.comm);
    };
    const double mean = sum([&](localIndex row) { return initial[row]; }) / sum([](localIndex) { return 1; });
    const Array<scalar> atMean = times(Array<scalar>(x.size(), static_cast<scalar>(mean)));
    const Array<scalar> atInitial = times(initial);
    const Array<scalar> atX = times(x);
    return sum([&](localIndex row) { return std::abs(source[row] - atX[row]); }) /
           sum([&](localIndex row)
               { return std::abs(atInitial[row] - atMean[row]) + std::abs(source[row] - atMean[row]); });
}

} // namespace halocline::model
