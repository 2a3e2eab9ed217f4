#include <linear/detail/multigrid/Multigrid.hpp>

#include <linear/detail/multigrid/BandSolver.hpp>
#include <linear/detail/multigrid/CoarseSums.hpp>
#include <linear/detail/multigrid/Restriction.hpp>
#include <linear/detail/multigrid/smoothers.hpp>

#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

namespace halocline::linear
{
namespace
{

/// With fewer rows than this on a rank, a sweep takes less time than its messages.
constexpr globalLabel minRowsPerRank = 1000;

/// How many neighbouring ranks should hand their coarse rows to one of them.
int groupSizeFor(globalLabel nRows, int nRanks)
{
    if (nRows >= minRowsPerRank * nRanks)
    {
        return 1;
    }
    const globalLabel nGroups = std::max<globalLabel>(1, nRows / (2 * minRowsPerRank));
    const auto size = static_cast<unsigned>((nRanks + nGroups - 1) / nGroups);

    // Partitioners bisect, so a run of ranks is most compact if its length is a power of two.
    return static_cast<int>(nGroups == 1 ? size : std::bit_floor(size));
}

/// Of each group, the rank with the fewest ghosts, which has the most time to spare for messages. Collective.
std::vector<int> chooseLeaders(const Graph& graph, int groupSize)
{
    const auto nGhosts = static_cast<localIndex>(graph.ghosts.size());
    std::vector<localIndex> all(UPstream::nProcs(graph.comm));
    UPstream::allGather(std::span(&nGhosts, 1), all, graph.comm);
    std::vector<int> leaders;
    for (std::ptrdiff_t first = 0; first < std::ssize(all); first += groupSize)
    {
        const auto end = all.begin() + std::min(first + groupSize, std::ssize(all));
        leaders.push_back(static_cast<int>(std::min_element(all.begin() + first, end) - all.begin()));
    }
    return leaders;
}

/// Collective.
void moveToLeaders(Aggregates& aggregates, std::span<const int> leaders, int groupSize, Communicator comm)
{
    std::vector<localIndex> counts(UPstream::nProcs(comm));
    UPstream::allGather(std::span(&aggregates.nCoarseRows, 1), counts, comm);
    const int me = UPstream::myProcNo(comm);
    std::vector<localIndex> offsets(counts.size(), 0);
    aggregates.nCoarseRows = 0;
    for (int rank = 0; rank < static_cast<int>(counts.size()); ++rank)
    {
        offsets[rank] = rank % groupSize == 0 ? 0 : offsets[rank - 1] + counts[rank - 1];
        aggregates.nCoarseRows += leaders[rank / groupSize] == me ? counts[rank] : 0;
    }
    for (Parent& parent : aggregates.parents)
    {
        if (parent.exists())
        {
            const auto [rank, index] = parent.address;
            parent.address = {leaders[rank / groupSize], offsets[rank] + index};
        }
    }
}

/// None if cycles through coarser levels would be quicker. A level that qualifies lies on one rank.
std::optional<BandSolver> directSolverFor(const Graph& graph, globalLabel nGlobalRows)
{
    constexpr std::int64_t mostMultiplications = 100'000;
    if (nGlobalRows >= 2 * minRowsPerRank)
    {
        return std::nullopt;
    }
    BandSolver solver(graph);
    return solver.cost() <= mostMultiplications ? std::optional(std::move(solver)) : std::nullopt;
}

/// The inverse roots of the Chebyshev polynomial that damps the eigenvalues from `lowest` to 2.
std::vector<float> chebyshevWeights(int degree, double lowest)
{
    std::vector<float> weights(degree);
    for (int k = 0; k < degree; ++k)
    {
        const double node = std::cos(std::numbers::pi * (2 * k + 1) / (2 * degree));
        weights[k] = static_cast<float>(2 / (2 + lowest + (2 - lowest) * node));
    }
    return weights;
}

} // namespace

/// A rank that has handed its rows to another keeps one empty level, to receive its parents' values.
struct Multigrid::Level
{
    UPstream::communicator ownComm;
    Communicator comm;
    globalLabel nGlobalRows = 0;
    globalLabel nGlobalEntries = 0;
    bool takesPart = true;

    // The finest level refers to the caller's matrix, and the others to these.
    SlicedPattern ownPattern;
    Array<float> ownValues;
    Array<float> ownRowSum;
    Matrix matrix{&ownPattern, nullptr};
    const float* rowSum = nullptr;

    Array<float> inverseDiag;

    /// Whether the order of its rows suits Gauss-Seidel sweeps.
    bool sweepable = false;

    /// Four save whole cycles on the finest level, whose rough error dominates the residual, and on a level
    /// whose aggregates are large, since it is then cheap and has much to make up for. Others take two.
    int nSweeps = 4;

    /// Those of the Jacobi sweeps, or none for Gauss-Seidel.
    std::vector<float> weights;
    std::optional<BandSolver> direct;
    Array<float> b;
    Array<float> x;
    Array<float> spare;

    // The way to the next level.
    Coarsening links;
    Restriction restriction;
    CoarseSums coarseSums;
    Halo childHalo;
    Halo parentHalo;
    Halo termHalo;
    int nVisits = 1;

    /// `values` is x or spare, whose ghosts make room for the children on other ranks.
    void restrictTo(float* values, float* coarse) const
    {
        childHalo.exchange(values);
        values[afterChildren()] = 0;
        restriction.apply(values, coarse);
    }

    localIndex afterChildren() const
    {
        return matrix.pattern->nPaddedRows() + static_cast<localIndex>(links.remoteChildren.size());
    }
};

Multigrid::Multigrid(const FaceMatrix& matrix, Graph graph)
{
    Level& finest = *levels_.emplace_back(std::make_unique<Level>());
    finest.comm = graph.comm;
    finest.matrix.pattern = &matrix.pattern();
    finest.nGlobalRows = globalSum(graph.nRows, graph.comm);
    finest.nGlobalEntries = globalSum(graph.start.back(), graph.comm);
    while (true)
    {
        Level& fine = *levels_.back();
        const globalLabel nFineRows = fine.nGlobalRows;
        const globalLabel nInner = globalSum(fine.matrix.pattern->nInnerEntries(), graph.comm);

        // A sweep sees old values in its own slice and in ghosts, and with many of those it smooths badly.
        const auto isGhost = [&](localIndex column) { return column >= graph.firstGhost(); };
        const globalLabel nToGhosts = globalSum(std::ranges::count_if(graph.column, isGhost), graph.comm);
        fine.sweepable = !graph.reproducible && 20 * nInner < 3 * fine.nGlobalEntries &&
                         3 * nToGhosts < fine.nGlobalEntries;
        graph = coarsen(graph, matrix);
        Level& level = *levels_.back();
        // Where pairing makes no headway, the last level is only smoothed.
        if (!level.takesPart || level.direct || 10 * level.nGlobalRows > 9 * nFineRows)
        {
            break;
        }
    }

    std::size_t nRemoteParents = 0;
    for (const auto& level : levels_)
    {
        const SlicedPattern& rows = *level->matrix.pattern;
        const std::size_t size = std::max<std::size_t>(
            rows.nColumns(),
            rows.nPaddedRows() + std::max(level->links.remoteChildren.size(), nRemoteParents) + 1);
        level->x.assign(size, 0);
        level->spare.assign(size, 0);
        level->inverseDiag.resize(rows.nPaddedRows());
        nRemoteParents = level->links.remoteParents.size();
    }
}

Multigrid::~Multigrid() = default;

Graph Multigrid::coarsen(Graph& graph, const FaceMatrix& finest)
{
    Level& fine = *levels_.back();
    Level& level = *levels_.emplace_back(std::make_unique<Level>());
    const int me = UPstream::myProcNo(graph.comm);
    const int nRanks = UPstream::nProcs(graph.comm);

    Aggregates aggregates = aggregate(graph, fine.matrix.pattern->halo());
    level.nGlobalRows = globalSum(aggregates.nCoarseRows, graph.comm);
    const int groupSize = groupSizeFor(level.nGlobalRows, nRanks);
    level.comm = graph.comm;
    if (groupSize > 1)
    {
        const std::vector<int> leaders = chooseLeaders(graph, groupSize);
        moveToLeaders(aggregates, leaders, groupSize, graph.comm);
        level.ownComm = UPstream::communicator(graph.comm, leaders);
        level.comm = level.ownComm;
        level.takesPart = me == leaders[me / groupSize];
    }

    // The finest level's set-up is the peak of a run's memory, so its large arrays live briefly.
    if (&fine == levels_.front().get())
    {
        graph.position = finest.entryPositions();
    }
    Graph coarse = contract(graph, aggregates, Terms::listed, fine.links);
    graph.position = Array<localIndex>();
    aggregates = {};
    fine.childHalo = Halo(graph.comm, fine.links.remoteChildren, graph.firstGhost());
    fine.parentHalo = Halo(graph.comm, fine.links.remoteParents, coarse.firstGhost());
    fine.termHalo = Halo(graph.comm, fine.links.remoteTerms, graph.nPositions);
    const Array<float> factors = evenOutCouplings(graph, fine.links, fine.childHalo, coarse);
    fine.restriction = Restriction(fine.links, fine.afterChildren());
    fine.links.childStart = Array<localIndex>();
    fine.links.children = Array<localIndex>();

    // The work of a visit goes with the entries, which on tetrahedra shrink far less than the rows.
    level.nGlobalEntries = globalSum(coarse.start.back(), graph.comm);
    const bool affordable = 2 * fine.nGlobalEntries >= 5 * level.nGlobalEntries;
    level.nSweeps = fine.nGlobalEntries >= 5 * level.nGlobalEntries ? 4 : 2;
    if (level.takesPart)
    {
        coarse.comm = level.comm;
        for (RemoteIndex& ghost : coarse.ghosts)
        {
            ghost.rank /= groupSize;
        }
        level.ownPattern = SlicedPattern(coarse);
        fine.coarseSums = CoarseSums(fine.links, coarse.position, factors);
        level.ownValues.assign(coarse.nPositions, 0);
        level.ownRowSum.assign(coarse.firstGhost(), 1);
        level.b.assign(coarse.firstGhost(), 0);
        level.direct = directSolverFor(coarse, level.nGlobalRows);
    }
    fine.nVisits = levels_.size() > 2 && affordable && !level.direct ? 2 : 1;
    fine.links.termStart = Array<localIndex>();
    fine.links.terms = Array<localIndex>();
    return coarse;
}

bool Multigrid::refresh(Array<float>& values, const float* rowSum, Cycle kind, Couplings couplings)
{
    if (couplings == Couplings::unchanged)
    {
        levels_[0]->matrix.values = values.data();
        levels_[0]->rowSum = rowSum;
        return false;
    }
    bool keepCouplings = std::exchange(kind_, kind) == kind && couplings == Couplings::keptIfClose;
    for (std::size_t depth = 0; depth < levels_.size(); ++depth)
    {
        Level& level = *levels_[depth];
        const SlicedPattern& pattern = *level.matrix.pattern;
        Array<float>& entries = depth == 0 ? values : level.ownValues;
        entries.resize(std::max(entries.size(), pattern.nPositions() + level.links.remoteTerms.size()));
        level.matrix.values = entries.data();
        level.rowSum = depth == 0 ? rowSum : level.ownRowSum.data();
        if (level.direct)
        {
            if (!keepCouplings || !level.direct->suits(level.rowSum))
            {
                level.direct->factorise(level.matrix, level.rowSum, kind != Cycle::asymmetric);
            }
            continue;
        }
        const bool gaussSeidel = level.sweepable && kind == Cycle::evenedOut;
        invertDiagonal(level.matrix, level.rowSum, gaussSeidel, level.inverseDiag.data());

        if (depth == 0)
        {
            keepCouplings = keepCouplings && isCloseToSummed(level);
            if (!keepCouplings)
            {
                summedInverseDiag_ = level.inverseDiag;
            }
        }

        // Chebyshev weights need real eigenvalues.
        const bool costly = 5 * level.nGlobalEntries >= 2 * levels_[0]->nGlobalEntries;
        const int degree = gaussSeidel ? 0 : depth == 0 || costly ? 2 : 3;
        level.weights = kind == Cycle::asymmetric ? std::vector<float>(degree, 0.8F)
                                                  : chebyshevWeights(degree, degree == 2 ? 0.4 : 0.25);
        if (depth + 1 < levels_.size())
        {
            Level& coarse = *levels_[depth + 1];
            if (!keepCouplings)
            {
                level.termHalo.exchange(entries.data());
                level.coarseSums.apply(entries.data(), kind == Cycle::evenedOut, coarse.ownValues.data());
            }
            std::copy_n(level.rowSum, pattern.nRows(), level.spare.data());
            level.restrictTo(level.spare.data(), coarse.ownRowSum.data());
            std::fill(coarse.ownRowSum.begin() + coarse.ownPattern.nRows(), coarse.ownRowSum.end(), 1);
        }
    }
    return !keepCouplings;
}

bool Multigrid::isCloseToSummed(const Level& finest) const
{
    return returnReduce(std::ranges::equal(finest.inverseDiag, summedInverseDiag_, isCloseTo), andOp<bool>(),
                        UPstream::msgType(), finest.comm);
}

std::vector<float> Multigrid::leakage()
{
    Level& fine = *levels_[0];
    Level& coarse = *levels_[1];
    sumCouplings(fine.matrix, fine.spare.data());
    fine.restrictTo(fine.spare.data(), coarse.b.data());
    sumCouplings(coarse.matrix, coarse.spare.data());
    std::vector<float> ratios(coarse.ownPattern.nRows());
    for (std::size_t row = 0; row < ratios.size(); ++row)
    {
        const float outer = coarse.spare[row];
        ratios[row] = outer / (std::abs(coarse.b[row] - outer) + 1e-3F * outer);
    }
    return ratios;
}

bool Multigrid::isStale()
{
    const std::vector<float> ratios = leakage();
    globalLabel nWorse = 0;
    for (std::size_t row = 0; row < ratios.size(); ++row)
    {
        nWorse += static_cast<int>(ratios[row] > std::max(2 * firstLeakage_[row], 1.0F));
    }
    return 100 * globalSum(nWorse, levels_[0]->comm) > levels_[1]->nGlobalRows;
}

float* Multigrid::apply(const float* b)
{
    cycle(0, b, true);
    return levels_[0]->x.data();
}

void Multigrid::cycle(std::size_t depth, const float* b, bool fromZero)
{
    Level& level = *levels_[depth];
    if (level.direct)
    {
        level.direct->solve(b, level.x.data());
        return;
    }

    // Jacobi sweeps alternate between two vectors. Their number is even, so the last one writes to level.x.
    const LevelEquation equation{level.matrix, level.rowSum, level.inverseDiag.data(), b};
    const localIndex n = level.matrix.pattern->nPaddedRows();
    float* x = level.x.data();
    float* spare = level.spare.data();
    const auto jacobi = [&](float weight)
    {
        if (std::exchange(fromZero, false))
        {
            firstJacobiSmooth(equation, weight, spare);
        }
        else
        {
            jacobiSmooth(equation, weight, x, spare);
        }
        std::swap(x, spare);
    };

    std::for_each(level.weights.begin(), level.weights.end(), jacobi);
    if (depth + 1 < levels_.size())
    {
        Level& coarse = *levels_[depth + 1];
        if (fromZero)
        {
            std::copy_n(b, n, spare);
        }
        else
        {
            residual(equation, x, spare);
        }
        level.restrictTo(spare, coarse.b.data());
        for (int visit = 0; coarse.takesPart && visit < level.nVisits; ++visit)
        {
            cycle(depth + 1, coarse.b.data(), visit == 0);
        }
        level.parentHalo.exchange(coarse.x.data());
        coarse.x[coarse.ownPattern.nPaddedRows() + level.links.remoteParents.size()] = 0;

        // Constants on aggregates overstate the energy of a smooth error about twofold.
        const float enlargement = kind_ == Cycle::asymmetric ? 1.2F : 1.8F;
        prolong(n, level.links.parent.data(), coarse.x.data(), enlargement, std::exchange(fromZero, false),
                x);
    }
    if (std::exchange(fromZero, false))
    {
        std::fill_n(x, n, 0);
    }
    std::for_each(level.weights.rbegin(), level.weights.rend(), jacobi);

    // Gauss-Seidel sweeps only on the way up, which saves the residual on the way down.
    for (int sweep = 0; level.weights.empty() && sweep < level.nSweeps; ++sweep)
    {
        // On coarse levels, ghosts that are one sweep old cost no cycles and halve the messages.
        if (depth == 0 || sweep % 2 == 0)
        {
            level.matrix.pattern->halo().exchange(x);
        }
        gaussSeidelSmooth(equation, x);
    }
}

std::vector<std::pair<globalLabel, int>> Multigrid::levelSizes() const
{
    std::vector<std::pair<globalLabel, int>> sizes;
    for (const auto& level : levels_)
    {
        if (level->takesPart)
        {
            sizes.emplace_back(level->nGlobalRows, UPstream::nProcs(level->comm));
        }
    }
    return sizes;
}

} // namespace halocline::linear
