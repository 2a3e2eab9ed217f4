#include <decomposition/detail/Recipe.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>

#include <metis.h>
#include <scotch.h>

namespace halocline::decomposition
{
namespace
{

/// Cells and the cells that they share a face with, across cyclics too, in a library's own integer type.
template<class Number>
struct CellGraph
{
    explicit CellGraph(const MeshSlice& mesh) : starts(mesh.shape.nCells + 2, 0)
    {
        if (2 * globalLabel{mesh.shape.nFaces} > std::numeric_limits<Number>::max())
        {
            throw Error(
                "{} faces are too many for a graph library with {}-bit numbers; use the method hilbert",
                mesh.shape.nFaces, 8 * sizeof(Number));
        }
        const auto forEachArc = [&](auto visit)
        {
            for (label face = 0; face < mesh.shape.nFaces; ++face)
            {
                if (mesh.across[face] >= 0 && mesh.across[face] != mesh.owner[face])
                {
                    visit(mesh.owner[face], mesh.across[face]);
                    if (face < mesh.shape.nInternalFaces)
                    {
                        visit(mesh.across[face], mesh.owner[face]);
                    }
                }
            }
        };
        forEachArc([&](label from, label /*to*/) { ++starts[from + 2]; });
        std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
        ends.resize(starts.back() + 1);
        forEachArc([&](label from, label to) { ends[starts[from + 1]++] = static_cast<Number>(to); });
        starts.pop_back();
        dropRepeats();
    }

    /// Two cells may share several faces, but neither library allows two edges between them.
    void dropRepeats()
    {
        auto next = ends.begin();
        for (std::size_t cell = 0; cell + 1 < starts.size(); ++cell)
        {
            const auto first = next;
            for (Number arc = starts[cell]; arc < starts[cell + 1]; ++arc)
            {
                if (std::find(first, next, ends[arc]) == next)
                {
                    *next++ = ends[arc];
                }
            }
            starts[cell] = static_cast<Number>(first - ends.begin());
        }
        starts.back() = static_cast<Number>(next - ends.begin());
    }

    Array<Number> starts;
    Array<Number> ends;
};

/// With few cells for each part a library may leave one empty, which then gets a cell of another.
template<class Number>
Array<label> withoutEmptyParts(const Array<Number>& found, int nParts)
{
    Array<label> parts(found.begin(), found.end());
    std::vector<label> sizes(nParts, 0);
    for (const label part : parts)
    {
        ++sizes[part];
    }
    auto donor = parts.begin();
    for (label part = 0; part < nParts; ++part)
    {
        if (sizes[part] == 0)
        {
            donor = std::find_if(donor, parts.end(), [&](label other) { return sizes[other] > 1; });
            --sizes[*donor];
            *donor = part;
        }
    }
    return parts;
}

void requireScotch(int status, std::string_view step)
{
    if (status != 0)
    {
        throw Error("Scotch failed to {}", step);
    }
}

template<class Object, int (*Init)(Object*), void (*Exit)(Object*)>
struct ScotchObject
{
    ScotchObject() { requireScotch(Init(&object), "start"); }
    ScotchObject(const ScotchObject&) = delete;
    ScotchObject& operator=(const ScotchObject&) = delete;
    ~ScotchObject() { Exit(&object); }

    Object object{};
};

using ScotchGraph = ScotchObject<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit>;

/// Maps the graph with a fixed seed, and without the methods whose result depends on the timing of threads.
void mapRepeatably(SCOTCH_Graph& graph, const SCOTCH_Arch& target, SCOTCH_Strat& strategy, SCOTCH_Num* parts)
{
    SCOTCH_randomSeed(1);
    SCOTCH_randomReset();
#if SCOTCH_VERSION >= 7
    ScotchObject<SCOTCH_Context, SCOTCH_contextInit, SCOTCH_contextExit> context;
    requireScotch(SCOTCH_contextOptionSetNum(&context.object, SCOTCH_OPTIONNUMDETERMINISTIC, 1),
                  "set an option");
    requireScotch(SCOTCH_contextThreadSpawn(&context.object, 1, nullptr), "keep to one thread");
    ScotchGraph bound;
    requireScotch(SCOTCH_contextBindGraph(&context.object, &graph, &bound.object), "bind the graph");
    requireScotch(SCOTCH_graphMap(&bound.object, &target, &strategy, parts), "partition the mesh");
#else
    requireScotch(SCOTCH_graphMap(&graph, &target, &strategy, parts), "partition the mesh");
#endif
}

} // namespace

// Pellegrini and Roman, "Scotch: a software package for static mapping by dual recursive bipartitioning of
// process and architecture graphs", 1996.
Array<label> partitionScotch(const MeshSlice& mesh, const Recipe& recipe)
{
    CellGraph<SCOTCH_Num> cells(mesh);
    ScotchGraph graph;
    requireScotch(SCOTCH_graphBuild(&graph.object, 0, static_cast<SCOTCH_Num>(mesh.shape.nCells),
                                    cells.starts.data(), nullptr, nullptr, nullptr, cells.starts.back(),
                                    cells.ends.data(), nullptr),
                  "take the graph");

    ScotchObject<SCOTCH_Arch, SCOTCH_archInit, SCOTCH_archExit> target;
    std::vector<SCOTCH_Num> weights;
    for (const double share : recipe.shares())
    {
        weights.push_back(
            std::max<SCOTCH_Num>(1, static_cast<SCOTCH_Num>(std::lround(share * 100 * recipe.nParts))));
    }
    requireScotch(recipe.weights.empty() ? SCOTCH_archCmplt(&target.object, recipe.nParts)
                                         : SCOTCH_archCmpltw(&target.object, recipe.nParts, weights.data()),
                  "take the parts");

    ScotchObject<SCOTCH_Strat, SCOTCH_stratInit, SCOTCH_stratExit> strategy;
    const auto text = recipe.coeffs.getOr<std::string>("strategy", "");
    if (text.empty())
    {
        // On a cube this cuts a tenth fewer faces than the default k-way strategy, in no more time.
        requireScotch(SCOTCH_stratGraphMapBuild(&strategy.object, SCOTCH_STRATSPEED | SCOTCH_STRATRECURSIVE,
                                                recipe.nParts, 0.01),
                      "build its strategy");
    }
    else if (SCOTCH_stratGraphMap(&strategy.object, text.c_str()) != 0)
    {
        throw recipe.coeffs.error("strategy", "Scotch does not accept this strategy");
    }

    Array<SCOTCH_Num> parts(mesh.shape.nCells);
    mapRepeatably(graph.object, target.object, strategy.object, parts.data());
    return withoutEmptyParts(parts, recipe.nParts);
}

// Karypis and Kumar, "A fast and high quality multilevel scheme for partitioning irregular graphs", 1998.
Array<label> partitionMetis(const MeshSlice& mesh, const Recipe& recipe)
{
    CellGraph<idx_t> graph(mesh);
    auto nCells = static_cast<idx_t>(mesh.shape.nCells);
    idx_t nConstraints = 1;
    idx_t nParts = recipe.nParts;
    const std::vector<double> shares = recipe.shares();
    std::vector<real_t> weights(shares.begin(), shares.end());
    std::array<idx_t, METIS_NOPTIONS> options{};
    METIS_SetDefaultOptions(options.data());
    options[METIS_OPTION_SEED] = 1;

    // Where the method's settings stand among the dictionary's own, `method` is the word that chose METIS.
    const bool recursive =
        recipe.coeffs.chooseOr("method", {"k-way", "metis", "recursive"}, "k-way") == "recursive";
    idx_t nCut = 0;
    Array<idx_t> parts(mesh.shape.nCells);
    const int status = (recursive ? METIS_PartGraphRecursive : METIS_PartGraphKway)(
        &nCells, &nConstraints, graph.starts.data(), graph.ends.data(), nullptr, nullptr, nullptr, &nParts,
        recipe.weights.empty() ? nullptr : weights.data(), nullptr, options.data(), &nCut, parts.data());
    if (status != METIS_OK)
    {
        throw Error("METIS failed to partition the mesh, with status {}", status);
    }
    return withoutEmptyParts(parts, recipe.nParts);
}

} // namespace halocline::decomposition
