#include <linear/detail/Aggregation.hpp>

namespace halocline::linear
{
namespace
{

/// Pairs the rows, then the pairs, and so on. `mass` has the values of the rows alone.
Aggregates pairRepeatedly(const Graph& graph, const Halo& halo, Array<float> mass, int nPasses)
{
    mass.resize(graph.nColumns());
    halo.exchange(mass.data());
    Aggregates pairs = matchPairs(graph, halo, mass, nPasses == 1);
    if (nPasses == 1)
    {
        return pairs;
    }

    Coarsening links;
    const Graph coarse = contract(graph, pairs, Terms::unlisted, links);
    pairs.parents = {};
    mass.resize(graph.firstGhost() + links.remoteChildren.size());
    Halo(graph.comm, links.remoteChildren, graph.firstGhost()).exchange(mass.data());
    Array<float> coarseMass(coarse.nRows);
    sumChildren(links, mass.data(), coarseMass.data());

    Aggregates larger = pairRepeatedly(coarse, Halo(graph.comm, coarse.ghosts, coarse.firstGhost()),
                                       std::move(coarseMass), nPasses - 1);
    larger.parents.resize(coarse.firstGhost() + links.remoteParents.size() + 1);
    larger.parents.back() = noParent;
    Halo(graph.comm, links.remoteParents, coarse.firstGhost()).exchange(larger.parents.data());

    Aggregates result{larger.nCoarseRows, Array<Parent>(graph.nColumns())};
    for (localIndex row = 0; row < graph.firstGhost(); ++row)
    {
        result.parents[row] = larger.parents[links.parent[row]];
    }
    halo.exchange(result.parents.data());
    return result;
}

} // namespace

void sumChildren(const Coarsening& coarsening, const float* fine, float* coarse)
{
    const localIndex* start = coarsening.childStart.data();
    const localIndex* children = coarsening.children.data();
    const std::size_t nRows = coarsening.childStart.size() - 1;
    for (std::size_t row = 0; row < nRows; ++row)
    {
        float sum = 0;
        for (localIndex i = start[row]; i < start[row + 1]; ++i)
        {
            sum += fine[children[i]];
        }
        coarse[row] = sum;
    }
}

Aggregates aggregate(const Graph& graph, const Halo& halo)
{
    // Eight rows make a compact aggregate only where rows are strongly coupled in three directions.
    // In a line or a plane they would hold errors that the smoother cannot damp.
    Array<float> mass(graph.nRows);
    std::array<globalLabel, 2> compactAndCoupled{};
    for (localIndex row = 0; row < graph.nRows; ++row)
    {
        float sum = 0;
        float strongest = 0;
        for (localIndex entry = graph.start[row]; entry < graph.start[row + 1]; ++entry)
        {
            sum += graph.weight[entry];
            strongest = std::max(strongest, graph.weight[entry]);
        }
        mass[row] = sum;
        compactAndCoupled[0] += static_cast<int>(sum > 4.3F * strongest);
        compactAndCoupled[1] += static_cast<int>(sum > 0);
    }
    reduce(std::span<globalLabel>(compactAndCoupled), sumOp<globalLabel>(), UPstream::msgType(), graph.comm);
    const int nPasses = 2 * compactAndCoupled[0] > compactAndCoupled[1] ? 3 : 2;
    return pairRepeatedly(graph, halo, std::move(mass), nPasses);
}

} // namespace halocline::linear
