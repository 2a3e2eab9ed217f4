#include <Pstream/native.hpp>
#include <decomposition/detail/partition/scotchObjects.hpp>

#include <ptscotch.h>

namespace halocline::decomposition
{
namespace
{

struct DistributedGraph
{
    explicit DistributedGraph(Communicator comm)
    {
        requireScotch(SCOTCH_dgraphInit(&object, native::handle(comm)), "start in parallel");
    }

    DistributedGraph(const DistributedGraph&) = delete;
    DistributedGraph& operator=(const DistributedGraph&) = delete;
    ~DistributedGraph() { SCOTCH_dgraphExit(&object); }

    SCOTCH_Dgraph object{};
};

} // namespace

// Chevalier and Pellegrini, "PT-Scotch: a tool for efficient parallel graph ordering", 2008.
Array<label> partitionPtScotch(const CellGraph& graph, const Recipe& recipe)
{
    // Its messages have tags of its own choosing.
    const UPstream::communicator comm(UPstream::dupCommunicator(UPstream::worldComm));
    LibraryGraph<SCOTCH_Num> lists(graph);
    DistributedGraph spread(comm);
    requireScotch(SCOTCH_dgraphBuild(&spread.object, 0, lists.size(), lists.size(), lists.starts.data(),
                                     nullptr, lists.loads(), nullptr, lists.starts.back(),
                                     lists.starts.back(), lists.ends.data(), nullptr, nullptr),
                  "take the graph");

    ScotchStrategy strategy;
    const std::string text = recipe.strategyFor("ptscotch");
    if (text.empty())
    {
        // Closer balance cuts up to a tenth more faces, which costs large parts less than waiting does.
        const double imbalance = graph.nVertices / recipe.nParts >= 100'000 ? 0.002 : 0.01;
        requireScotch(SCOTCH_stratDgraphMapBuild(&strategy.object, SCOTCH_STRATDEFAULT, UPstream::nProcs(),
                                                 recipe.nParts, imbalance),
                      "build its strategy");
    }
    else if (SCOTCH_stratDgraphMap(&strategy.object, text.c_str()) != 0)
    {
        throw recipe.coeffs.error("strategy", "PT-Scotch does not accept this strategy");
    }

    const ScotchTarget target(recipe, false);
    RepeatableScotch context;
    DistributedGraph bound(comm);
    requireScotch(SCOTCH_contextBindDgraph(&context.object, &spread.object, &bound.object), "bind the graph");
    Array<SCOTCH_Num> parts(lists.size() + 1);
    requireScotch(SCOTCH_dgraphMap(&bound.object, &target.object, &strategy.object, parts.data()),
                  "partition the mesh");
    return {parts.begin(), parts.end() - 1};
}

} // namespace halocline::decomposition
