#include <decomposition/detail/partition/CellGraph.hpp>

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>
#include <Pstream/warning.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

Array<label> partitionManual(const MeshSlice& mesh, const Recipe& recipe)
{
    const auto name = recipe.coeffs.get<std::string>("dataFile");
    const std::filesystem::path file = recipe.caseFolder / "constant" / name;
    const NumberList list = FileReader::together().list(file, ItemType::labels);
    if (list.size() != mesh.shape.nCells)
    {
        throw Error("{}: has {} items, but the mesh has {} cells", file.string(), list.size(),
                    mesh.shape.nCells);
    }
    Array<label> parts = takeSlice(list).toArray<label>();
    requireBelow(parts, recipe.nParts, "part", file, sliceOf(mesh.shape.nCells).begin);
    return parts;
}

/// Scatters the cells, for testing. The mixing is that of SplitMix64: Steele, Lea and Flood,
/// "Fast splittable pseudorandom number generators", 2014.
Array<label> partitionRandom(const MeshSlice& mesh, const Recipe& recipe)
{
    const auto seed = recipe.coeffs.getOr<std::uint32_t>("seed", 0);
    const ListSlice cells = sliceOf(mesh.shape.nCells);
    Array<label> parts(cells.size());
    for (label cell = cells.begin; cell < cells.end; ++cell)
    {
        std::uint64_t bits = ((std::uint64_t{seed} << 32) + cell + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
        parts[cell - cells.begin] =
            cell < recipe.nParts ? cell : static_cast<label>((bits >> 31) % recipe.nParts);
    }
    return parts;
}

/// PT-Scotch would itself gather a graph as small as this.
bool isSmallGraph(label nVertices, int nParts)
{
    return nVertices <= std::max<globalLabel>(10000, 50 * globalLabel{nParts});
}

/// Has the master partition all of the graph. Collective.
Array<label> partitionOnMaster(const CellGraph& graph, const Recipe& recipe)
{
    const auto method = recipe.method == "metis" ? partitionMetis : partitionScotch;
    if (UPstream::nProcs() == 1)
    {
        return method(graph, recipe);
    }
    const Migration toMaster(std::vector<int>(sliceOf(graph.nVertices).size(), UPstream::masterNo()));
    CellGraph all;
    all.nVertices = graph.nVertices;
    all.arcs = toMaster.send(graph.arcs);
    all.weighted = graph.weighted;
    all.loads = graph.weighted ? toMaster.send(graph.loads) : Array<label>();
    return toMaster.answer(UPstream::master() ? method(all, recipe) : Array<label>());
}

/// Sets the recipe's method to the one that ran.
Array<label> partitionGraph(const MeshSlice& mesh, Recipe& recipe, const CellLoads& loads)
{
    const CellGraph graph = CellGraph::of(mesh, recipe, loads);
    if (graph.nVertices < recipe.nParts)
    {
        throw Error("decomposeParDict: the constraints leave {} groups of cells, too few for {} parts",
                    graph.nVertices, recipe.nParts);
    }
#ifdef HALOCLINE_PTSCOTCH
    if (UPstream::nProcs() > 1 && !isSmallGraph(graph.nVertices, recipe.nParts))
    {
        Array<label> parts = graph.partsOfCells(partitionPtScotch(graph, recipe));
        recipe.method = "ptscotch";
        return parts;
    }
#endif
    Array<label> parts = graph.partsOfCells(partitionOnMaster(graph, recipe));
    recipe.method = recipe.method == "metis" ? "metis" : "scotch";
    return parts;
}

Array<label> partitionCells(const MeshSlice& mesh, Recipe& recipe, const CellLoads& loads)
{
#ifndef HALOCLINE_PTSCOTCH
    if (recipe.cutsGraph() && UPstream::nProcs() > 1 && !isSmallGraph(mesh.shape.nCells, recipe.nParts))
    {
        Info << "This build has no PT-Scotch, so hilbert takes the place of " << recipe.method << nl;
        recipe.method = "hilbert";
    }
#endif
    if (recipe.cutsGraph())
    {
        return partitionGraph(mesh, recipe, loads);
    }
    Array<label> parts = recipe.method == "hilbert"        ? partitionHilbert(mesh, recipe, loads)
                         : recipe.method == "hierarchical" ? partitionHierarchical(mesh, recipe, loads)
                         : recipe.method == "simple"       ? partitionSimple(mesh, recipe, loads)
                         : recipe.method == "manual"       ? partitionManual(mesh, recipe)
                                                           : partitionRandom(mesh, recipe);
    if (recipe.constraints.any())
    {
        lowerPairsToLeast(Route(mesh.shape.nCells, recipe.constraints.keptPairs(mesh)), parts);
    }
    return parts;
}

/// The graph methods and the curve give parts that are near each other numbers that are near each other. This
/// orders the ranks host by host to suit, however the launcher has dealt them out, and tells the recipe.
std::vector<label> ranksByHost(Recipe& recipe)
{
    std::vector<label> ranks(recipe.nParts);
    std::iota(ranks.begin(), ranks.end(), 0);
    if (recipe.nParts != UPstream::nProcs() || (!recipe.cutsGraph() && recipe.method != "hilbert"))
    {
        return ranks;
    }
    std::vector<int> hosts(ranks.size());
    UPstream::allGather(std::array{UPstream::baseProcNo(UPstream::commIntraHost(), 0)}, hosts);
    std::ranges::stable_sort(ranks, {}, [&](label rank) { return hosts[rank]; });
    const auto here = static_cast<int>(std::ranges::count(hosts, hosts[UPstream::myProcNo()]));
    const bool even = returnReduce(here, minOp<int>()) == returnReduce(here, maxOp<int>());
    recipe.partsPerHost = even && here < recipe.nParts ? here : 1;
    const std::vector<double> weights = recipe.weights;
    for (std::size_t i = 0; i < weights.size(); ++i)
    {
        recipe.weights[i] = weights[ranks[i]];
    }
    return ranks;
}

void reportBalance(const Array<label>& parts, const Recipe& recipe, std::string_view method, label nCells)
{
    std::vector<globalLabel> sizes(recipe.nParts, 0);
    for (const label part : parts)
    {
        ++sizes[part];
    }
    reduce(std::span(sizes), sumOp<globalLabel>());
    const auto [fewest, most] = std::ranges::minmax(sizes);
    Info << fmt::format("Partitioned {} cells by {} into {} parts of {} to {} cells\n", nCells, method,
                        recipe.nParts, fewest, most);
    if (fewest == 0)
    {
        warning("{} of the parts have no cells", std::ranges::count(sizes, 0));
    }
}

} // namespace

Array<label> partition(const MeshSlice& mesh, Recipe recipe, const CellLoads& loads)
{
    if (recipe.nParts > mesh.shape.nCells)
    {
        throw Error("more parts than cells: {} parts were asked for, and the mesh has {} cells",
                    recipe.nParts, mesh.shape.nCells);
    }
    Array<label> parts(sliceOf(mesh.shape.nCells).size(), 0);
    if (recipe.nParts > 1)
    {
        const std::vector<label> ranks = ranksByHost(recipe);
        parts = selectItems<label>(ranks, partitionCells(mesh, recipe, loads));
        recipe.constraints.pin(mesh, recipe.nParts, recipe.weights.empty() && recipe.method != "manual",
                               parts);
    }
    else
    {
        recipe.coeffs.ignoreAll();
    }
    reportBalance(parts, recipe, recipe.method, mesh.shape.nCells);
    return parts;
}

} // namespace halocline::decomposition
