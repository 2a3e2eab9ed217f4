#pragma once

#include <linear/detail/matrix/Graph.hpp>

namespace halocline::linear
{

/// Collective.
globalLabel globalSum(globalLabel count, Communicator comm);

/// The coarse row that a fine row belongs to. It has no rank if the fine row is coupled to nothing.
struct Parent
{
    RemoteIndex address;
    globalLabel id;

    bool exists() const { return address.rank >= 0; }
};

inline constexpr Parent noParent{{-1, -1}, -1};

struct Aggregates
{
    localIndex nCoarseRows = 0;

    /// For each column of the fine graph.
    Array<Parent> parents;
};

/// What ties a coarse graph to the fine one. Lists are in an order that does not depend on the partition.
struct Coarsening
{
    /// The fine rows of each coarse row. Those of other ranks are numbered from the fine graph's first ghost.
    Array<localIndex> childStart;
    Array<localIndex> children;
    std::vector<RemoteIndex> remoteChildren;

    /// For each fine row, padding included: a coarse row; or, numbered from the coarse graph's first ghost,
    /// one of remoteParents; or one past those if it has no parent.
    Array<localIndex> parent;
    std::vector<RemoteIndex> remoteParents;

    /// The positions of the fine entries that add up to each coarse entry.
    /// Those of other ranks are numbered from the fine graph's nPositions.
    Array<localIndex> termStart;
    Array<localIndex> terms;
    std::vector<RemoteIndex> remoteTerms;
};

/// What becomes of a row that finds no partner.
enum class Leftovers
{
    staySingle,
    joinPairs
};

/// The order of a rank's aggregates.
enum class Numbering
{
    asTheRows,

    /// Arranged so that slices need little padding and suit Gauss-Seidel sweeps.
    forSlices
};

/// Pairs rows along strong couplings, also across ranks. `mass` is the sum of the smoother's diagonal
/// over what each column stands for. The pairs depend on ids and weights alone. Collective.
Aggregates matchPairs(const Graph& graph, const Halo& halo, const Array<float>& mass, Leftovers leftovers,
                      Numbering numbering);

/// Whether Coarsening::terms is wanted, for which the fine graph must have positions.
enum class Terms
{
    listed,
    unlisted
};

/// The graph whose rows are the aggregates, on the same communicator. Collective.
Graph contract(const Graph& fine, const Aggregates& aggregates, Terms terms, Coarsening& coarsening);

/// Adds up each coarse row's children, whose values must have been fetched.
void sumChildren(const Coarsening& coarsening, const float* fine, float* coarse);

/// Aggregates of about 4 or 8 rows, from repeated pairing (Notay 2010). Collective.
Aggregates aggregate(const Graph& graph, const Halo& halo);

/// Constants on aggregates overstate the energy of a smooth error: about twofold in a compact aggregate,
/// which the cycle makes up for. A line of four overstates it fourfold along the line and not at all across.
/// Returns for each coarse entry the factor that evens this out, and applies it to the weight. Collective.
Array<float> evenOutCouplings(const Graph& fine, const Coarsening& coarsening, const Halo& childHalo,
                              Graph& coarse);

} // namespace halocline::linear
