#pragma once

#include <core/Array.hpp>
#include <linear/detail/matrix/Halo.hpp>
#include <linear/detail/matrix/rowLoops.hpp>

namespace halocline::linear
{

/// The off-diagonal entries of a distributed matrix by rows, for set-up work. Columns are numbered as the
/// solvers' vectors are laid out: the rows, padding up to a whole slice, then the ghosts.
/// The order of a row's entries does not depend on the partition.
struct Graph
{
    Communicator comm = UPstream::selfComm;
    localIndex nRows = 0;
    std::vector<RemoteIndex> ghosts;

    /// For each column, a number that does not depend on the partition.
    Array<globalLabel> id;

    /// Whether sums must take each row's entries in their order here.
    bool reproducible = false;

    Array<localIndex> start;
    Array<localIndex> column;

    /// How strongly each entry couples its two rows; the same in both directions.
    Array<float> weight;

    /// Where each entry lies in the sliced matrix, if there is one.
    Array<localIndex> position;
    localIndex nPositions = 0;

    localIndex firstGhost() const { return padToSlices(nRows); }
    localIndex nColumns() const { return firstGhost() + static_cast<localIndex>(ghosts.size()); }
};

} // namespace halocline::linear
