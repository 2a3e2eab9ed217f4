// Steady conduction through two plates of different materials, each solved by its own group of ranks.
//
//     mpirun -np 5 coupled
//
// Each plate is a unit square. The first is held at sin(pi y) on its outer side, and all other outer sides
// are at 0. The solvers know only their own communicators. Their masters exchange the shared boundary:
// a temperature goes one way and a heat flux the other, until they agree (Dirichlet-Neumann iteration;
// Quarteroni and Valli, Domain Decomposition Methods for Partial Differential Equations, 1999).

#include <Pstream/Pstream.hpp>

#include <cmath>
#include <numbers>
#include <numeric>

using namespace halocline;

namespace
{

constexpr int cells = 16;
constexpr double width = 1.0 / cells;

/// One value for each row of cells, on a side of a plate.
using Side = std::vector<double>;

/// Laplace's equation on a square whose rows are shared among the ranks of a communicator.
/// Column 0 lies on the outer side, and the last column on the shared one.
class Plate
{
public:
    Plate(Communicator comm, bool sharedSideFixed)
        : comm_(comm),
          rank_(UPstream::myProcNo(comm)),
          ranks_(UPstream::nProcs(comm)),
          firstRow_(cells * rank_ / ranks_),
          rows_(cells * (rank_ + 1) / ranks_ - firstRow_),
          sharedSideFixed_(sharedSideFixed)
    {
    }

    /// Collective. `shared` is a temperature, or the gradient out of the plate. Returns the last column.
    Side solve(const Side& outer, const Side& shared) const
    {
        std::vector<double> residual(rows_ * cells, 0);
        for (int row = 0; row < rows_; ++row)
        {
            residual[row * cells] = 2 * outer[firstRow_ + row];
            residual[row * cells + cells - 1] = (sharedSideFixed_ ? 2 : width) * shared[firstRow_ + row];
        }
        // Conjugate gradients (Hestenes and Stiefel 1952).
        std::vector<double> temperature(residual.size(), 0);
        std::vector<double> direction = residual;
        for (double squared = dot(residual, residual); squared > 1e-22;)
        {
            const std::vector<double> product = apply(direction);
            const double step = squared / dot(direction, product);
            for (std::size_t i = 0; i < residual.size(); ++i)
            {
                temperature[i] += step * direction[i];
                residual[i] -= step * product[i];
            }
            const double before = std::exchange(squared, dot(residual, residual));
            for (std::size_t i = 0; i < residual.size(); ++i)
            {
                direction[i] = residual[i] + squared / before * direction[i];
            }
        }
        Side last(cells, 0);
        for (int row = 0; row < rows_; ++row)
        {
            last[firstRow_ + row] = temperature[row * cells + cells - 1];
        }
        reduce(last, sumOp<double>(), UPstream::msgType(), comm_);
        return last;
    }

private:
    double dot(const std::vector<double>& a, const std::vector<double>& b) const
    {
        return returnReduce(std::inner_product(a.begin(), a.end(), b.begin(), 0.0), sumOp<double>(),
                            UPstream::msgType(), comm_);
    }

    /// The row beyond `edge`: the neighbouring rank's, or at a cold wall the mirror image.
    Side beyond(std::span<const double> edge, int neighbour) const
    {
        Side row(edge.begin(), edge.end());
        if (neighbour < 0 || neighbour == ranks_)
        {
            std::transform(row.begin(), row.end(), row.begin(), std::negate());
            return row;
        }
        OPstream(UPstream::commsTypes::buffered, neighbour, 0, UPstream::msgType(), comm_) << row;
        IPstream(UPstream::commsTypes::buffered, neighbour, 0, UPstream::msgType(), comm_) >> row;
        return row;
    }

    std::vector<double> apply(std::span<const double> t) const
    {
        const Side below = beyond(t.first(cells), rank_ - 1);
        const Side above = beyond(t.last(cells), rank_ + 1);
        std::vector<double> product(t.size());
        for (int i = 0; i < rows_ * cells; ++i)
        {
            const int row = i / cells;
            const int column = i % cells;
            const double inner = column + 1 < cells ? t[i + 1] : sharedSideFixed_ ? -t[i] : t[i];
            product[i] = 4 * t[i] - inner - (column > 0 ? t[i - 1] : -t[i]) -
                         (row > 0 ? t[i - cells] : below[column]) -
                         (row + 1 < rows_ ? t[i + cells] : above[column]);
        }
        return product;
    }

    Communicator comm_;
    int rank_;
    int ranks_;
    int firstRow_;
    int rows_;
    bool sharedSideFixed_;
};

/// Carries a side between the two groups' masters.
struct Link
{
    Communicator group;
    int otherMaster;

    void send(const Side& side) const
    {
        if (UPstream::master(group))
        {
            OPstream(UPstream::commsTypes::buffered, otherMaster) << side;
        }
    }

    Side receive() const
    {
        Side side;
        if (UPstream::master(group))
        {
            IPstream(UPstream::commsTypes::buffered, otherMaster) >> side;
        }
        Pstream::broadcast(side, group);
        return side;
    }
};

/// Takes the shared temperature as given, and sends the heat that leaves. An empty side ends the other
/// solver.
Side solveHotPlate(const Link& link, double conductivity)
{
    const Plate plate(link.group, true);
    Side outer(cells);
    for (int row = 0; row < cells; ++row)
    {
        outer[row] = std::sin(std::numbers::pi * (row + 0.5) * width);
    }
    Side shared(cells, 0);
    for (double change = 1; change > 1e-9;)
    {
        Side flux = plate.solve(outer, shared);
        for (int row = 0; row < cells; ++row)
        {
            flux[row] = conductivity * (flux[row] - shared[row]) / (width / 2);
        }
        link.send(flux);
        const Side answer = link.receive();
        change = 0;
        for (int row = 0; row < cells; ++row)
        {
            constexpr double relaxation = 0.75;
            change = std::max(change, std::abs(answer[row] - shared[row]));
            shared[row] += relaxation * (answer[row] - shared[row]);
        }
    }
    link.send({});
    return shared;
}

/// Takes the heat that enters as given, and sends the shared temperature.
void solveColdPlate(const Link& link, double conductivity)
{
    const Plate plate(link.group, false);
    for (Side gradient = link.receive(); !gradient.empty(); gradient = link.receive())
    {
        std::transform(gradient.begin(), gradient.end(), gradient.begin(),
                       [&](double flux) { return flux / conductivity; });
        Side shared = plate.solve(Side(cells, 0), gradient);
        for (int row = 0; row < cells; ++row)
        {
            shared[row] += gradient[row] * width / 2;
        }
        link.send(shared);
    }
}

} // namespace

int main(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    if (UPstream::nProcs() < 2 || UPstream::nProcs() > 2 * cells)
    {
        UPstream::fail(fmt::format("coupled needs from 2 to {} ranks", 2 * cells));
    }
    const int hotRanks = UPstream::nProcs() / 2;
    const bool hot = UPstream::myProcNo() < hotRanks;
    const auto group = UPstream::communicator::split(UPstream::worldComm, hot ? 0 : 1);
    if (hot)
    {
        const Side shared = solveHotPlate({group, hotRanks}, 1);
        for (int row = 0; row < cells; ++row)
        {
            Info << "y " << (row + 0.5) * width << " T " << shared[row] << nl;
        }
    }
    else
    {
        solveColdPlate({group, 0}, 4);
    }
}
