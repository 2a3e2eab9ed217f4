#include <linear/detail/matrix/FaceMatrix.hpp>

#include <numeric>

namespace halocline::linear
{
namespace
{

void checkFaces(const MatrixGraph& faces)
{
    const localIndex size = faces.nRows + faces.nGhosts;
    if (faces.owner.size() != faces.neighbour.size() || std::cmp_not_equal(faces.globalRows.size(), size) ||
        (!faces.faceWeights.empty() && faces.faceWeights.size() != faces.owner.size()))
    {
        throw Error(
            "a matrix graph of {} rows and ghosts has {} ids, {} owners, {} neighbours and {} weights", size,
            faces.globalRows.size(), faces.owner.size(), faces.neighbour.size(), faces.faceWeights.size());
    }
    if (faces.owner.size() > EntryOrigin::maxFaces)
    {
        throw Error("a rank has {} faces and the limit is {}; use more ranks", faces.owner.size(),
                    EntryOrigin::maxFaces);
    }
    for (std::size_t face = 0; face < faces.owner.size(); ++face)
    {
        const auto [low, high] = std::minmax(faces.owner[face], faces.neighbour[face]);
        if (low < 0 || low >= faces.nRows || high >= size)
        {
            throw Error("face {} joins {} and {} in a matrix graph of {} rows and {} ghosts", face, low, high,
                        faces.nRows, faces.nGhosts);
        }
    }
}

std::vector<RemoteIndex> locateGhosts(const MatrixGraph& faces)
{
    Array<RemoteIndex> addresses(faces.nRows + faces.nGhosts, RemoteIndex{-1, -1});
    const int me = UPstream::myProcNo(faces.comm);
    for (localIndex row = 0; row < faces.nRows; ++row)
    {
        addresses[row] = {me, row};
    }
    if (faces.plan != nullptr)
    {
        faces.plan->exchange(std::span(addresses));
    }
    std::vector<RemoteIndex> ghosts(addresses.begin() + faces.nRows, addresses.end());
    if (std::any_of(ghosts.begin(), ghosts.end(), [](RemoteIndex ghost) { return ghost.rank < 0; }))
    {
        throw Error("the plan of a matrix graph does not fill all of its {} ghosts", faces.nGhosts);
    }
    return ghosts;
}

/// Calls `visit(row, other, origin)` for each off-diagonal entry, in order of faces.
template<class Visit>
void forFaceEntries(const MatrixGraph& faces, Visit visit)
{
    for (std::size_t face = 0; face < faces.owner.size(); ++face)
    {
        const localIndex owner = faces.owner[face];
        const localIndex neighbour = faces.neighbour[face];
        if (owner < faces.nRows)
        {
            visit(owner, neighbour, EntryOrigin(face, EntryOrigin::upper));
        }
        if (neighbour < faces.nRows)
        {
            visit(neighbour, owner, EntryOrigin(face, EntryOrigin::lower));
        }
    }
}

OriginRun runOf(const EntryOrigin* slot)
{
    const auto stride = static_cast<localIndex>(slot[1].face() - slot[0].face());
    for (localIndex lane = 1; lane < sliceRows; ++lane)
    {
        if (slot[lane].side() != slot[0].side() ||
            static_cast<localIndex>(slot[lane].face() - slot[lane - 1].face()) != stride)
        {
            return {slot[0], 0};
        }
    }
    return {slot[0], stride};
}

} // namespace

FaceMatrix::FaceMatrix(const MatrixGraph& faces) : faces_(faces)
{
    checkFaces(faces);
    ghosts_ = locateGhosts(faces);

    Graph graph;
    graph.comm = faces.comm;
    graph.reproducible = faces.reproducible;
    graph.nRows = faces.nRows;
    graph.ghosts = ghosts_;
    graph.start.assign(faces.nRows + 2, 0);
    forFaceEntries(faces, [&](localIndex row, localIndex /*other*/, EntryOrigin /*origin*/)
                   { ++graph.start[row + 2]; });
    std::partial_sum(graph.start.begin(), graph.start.end(), graph.start.begin());
    nEntries_ = graph.start.back();
    graph.column.resize(nEntries_);
    Array<EntryOrigin> origins(nEntries_);
    const localIndex ghostShift = graph.firstGhost() - faces.nRows;
    forFaceEntries(faces,
                   [&](localIndex row, localIndex other, EntryOrigin origin)
                   {
                       const localIndex entry = graph.start[row + 1]++;
                       graph.column[entry] = other < faces.nRows ? other : other + ghostShift;
                       origins[entry] = origin;
                   });
    graph.start.pop_back();

    pattern_ = SlicedPattern(graph);
    origins_.assign(pattern_.nPositions(), EntryOrigin(0, EntryOrigin::padding));
    for (std::size_t entry = 0; entry < nEntries_; ++entry)
    {
        origins_[graph.position[entry]] = origins[entry];
    }

    graph = {};
    origins = Array<EntryOrigin>();

    runs_.resize(origins_.size() / sliceRows);
    for (std::size_t slot = 0; slot < runs_.size(); ++slot)
    {
        runs_[slot] = runOf(&origins_[slot * sliceRows]);
    }
    if (2 * static_cast<std::size_t>(std::ranges::count(runs_, 0, &OriginRun::stride)) > runs_.size())
    {
        runs_ = Array<OriginRun>();
    }
}

void FaceMatrix::allocateValues()
{
    // The multigrid appends the entries that it fetches from other ranks.
    values_.reserve(origins_.size() + 16 * ghosts_.size());
    values_.resize(origins_.size());
}

template<class Visit>
void FaceMatrix::forEntries(Visit visit) const
{
    const PatternView view = pattern_.view();
    for (localIndex row = 0; row < pattern_.nRows(); ++row)
    {
        view.forRow(row,
                    [&](localIndex position, localIndex column)
                    {
                        if (origins_[position].side() != EntryOrigin::padding)
                        {
                            visit(row, column, position, origins_[position]);
                        }
                    });
    }
}

template<class T>
void FaceMatrix::gatherValues(std::span<const scalar> upper, std::span<const scalar> lower, double scale,
                              T* values) const
{
    for (const EntryOrigin origin : origins_)
    {
        *values++ = origin.side() == EntryOrigin::padding
                        ? 0
                        : static_cast<T>(
                              scale * (origin.side() == EntryOrigin::upper ? upper : lower)[origin.face()]);
    }
}

template void FaceMatrix::gatherValues(std::span<const scalar>, std::span<const scalar>, double,
                                       float*) const;
template void FaceMatrix::gatherValues(std::span<const scalar>, std::span<const scalar>, double,
                                       double*) const;

Array<localIndex> FaceMatrix::entryPositions() const
{
    Array<localIndex> positions(nEntries_);
    localIndex* next = positions.data();
    forEntries([&](localIndex /*row*/, localIndex /*column*/, localIndex position, EntryOrigin /*origin*/)
               { *next++ = position; });
    return positions;
}

Graph FaceMatrix::weightedGraph(std::span<const scalar> upper, std::span<const scalar> lower,
                                double scale) const
{
    Graph graph;
    graph.comm = faces_.comm;
    graph.reproducible = faces_.reproducible;
    graph.nRows = faces_.nRows;
    graph.ghosts = ghosts_;
    graph.nPositions = pattern_.nPositions();
    graph.id.assign(graph.nColumns(), -1);
    std::copy_n(faces_.globalRows.begin(), graph.nRows, graph.id.begin());
    std::copy_n(faces_.globalRows.begin() + graph.nRows, ghosts_.size(),
                graph.id.begin() + graph.firstGhost());
    graph.start.assign(graph.nRows + 1, 0);
    graph.column.resize(nEntries_);
    graph.weight.resize(nEntries_);

    const double half = std::abs(scale) / 2;
    localIndex entry = 0;
    forEntries(
        [&](localIndex row, localIndex column, localIndex /*position*/, EntryOrigin origin)
        {
            const double sum = std::abs(upper[origin.face()]) + std::abs(lower[origin.face()]);
            graph.column[entry] = column;
            graph.weight[entry] = static_cast<float>(half * sum);
            graph.start[row + 1] = ++entry;
        });
    for (localIndex row = 0; row < graph.nRows; ++row)
    {
        graph.start[row + 1] = std::max(graph.start[row + 1], graph.start[row]);
    }
    return graph;
}

} // namespace halocline::linear
