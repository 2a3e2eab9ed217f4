#include <decomposition/detail/partition/CellGraph.hpp>

#include <Pstream/reduce.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

/// Two vertices may share several faces, but no library allows two edges between them.
void dropRepeats(LabelRows& arcs)
{
    auto next = arcs.values.begin();
    for (std::size_t vertex = 0; vertex + 1 < arcs.offsets.size(); ++vertex)
    {
        const auto first = next;
        const std::span row(arcs.values.begin() + arcs.offsets[vertex],
                            arcs.values.begin() + arcs.offsets[vertex + 1]);
        // The row of many merged cells is too long to search.
        const bool sorted = row.size() > 64;
        if (sorted)
        {
            std::ranges::sort(row);
        }
        for (const label end : row)
        {
            if (std::find(sorted && next != first ? next - 1 : first, next, end) == next)
            {
                *next++ = end;
            }
        }
        arcs.offsets[vertex] = static_cast<label>(first - arcs.values.begin());
    }
    arcs.values.erase(next, arcs.values.end());
    arcs.offsets.back() = static_cast<label>(arcs.values.size());
}

void mergeKeptCells(const MeshSlice& mesh, const Recipe& recipe, const CellLoads& cellLoads, CellGraph& graph)
{
    const GroupNumbers groups = numberGroups(mesh.shape.nCells, recipe.constraints.keptPairs(mesh));
    graph.nVertices = groups.count;
    graph.vertexOfCell = groups.numbers;
    graph.merged = graph.weighted = true;

    const Route route(graph.nVertices, graph.vertexOfCell);
    const Array<label> loads = route.send(cellLoads.value_or(Array<label>(graph.vertexOfCell.size(), 1)));
    graph.loads.assign(sliceOf(graph.nVertices).size(), 0);
    for (std::size_t i = 0; i < loads.size(); ++i)
    {
        graph.loads[route.places()[i]] += loads[i];
    }
}

} // namespace

CellGraph CellGraph::of(const MeshSlice& mesh, const Recipe& recipe, const CellLoads& cellLoads)
{
    if (2 * globalLabel{mesh.shape.nFaces} > std::numeric_limits<label>::max())
    {
        throw Error("{} faces are too many for a graph with {}-bit labels; use the method hilbert",
                    mesh.shape.nFaces, 8 * sizeof(label));
    }
    CellGraph graph;
    graph.nVertices = mesh.shape.nCells;
    graph.weighted = cellLoads.has_value();
    graph.loads = cellLoads.value_or(Array<label>());

    // Each half of a cyclic brings the arc from its own side.
    Array<label> from;
    Array<label> to;
    from.reserve(2 * mesh.owner.size());
    to.reserve(2 * mesh.owner.size());
    const std::size_t nInternal = mesh.neighbour().size();
    for (std::size_t face = 0; face < mesh.owner.size(); ++face)
    {
        if (mesh.across[face] >= 0)
        {
            from.push_back(mesh.owner[face]);
            to.push_back(mesh.across[face]);
        }
        if (face < nInternal)
        {
            from.push_back(mesh.across[face]);
            to.push_back(mesh.owner[face]);
        }
    }
    if (recipe.constraints.any())
    {
        mergeKeptCells(mesh, recipe, cellLoads, graph);
        from = Route(mesh.shape.nCells, std::move(from)).fetch<label>(graph.vertexOfCell);
        to = Route(mesh.shape.nCells, std::move(to)).fetch<label>(graph.vertexOfCell);
    }
    std::size_t kept = 0;
    for (std::size_t arc = 0; arc < from.size(); ++arc)
    {
        from[kept] = from[arc];
        to[kept] = to[arc];
        kept += from[arc] != to[arc] ? 1 : 0;
    }
    from.resize(kept);
    to.resize(kept);

    const Route route(graph.nVertices, std::move(from));
    graph.arcs = groupByKey(route.places(), sliceOf(graph.nVertices).size());
    graph.arcs.values = selectItems<label>(route.send(std::move(to)), graph.arcs.values);
    dropRepeats(graph.arcs);
    return graph;
}

Array<label> CellGraph::partsOfCells(Array<label> vertexParts) const
{
    return merged ? Route(nVertices, vertexOfCell).fetch<label>(vertexParts) : std::move(vertexParts);
}

} // namespace halocline::decomposition
