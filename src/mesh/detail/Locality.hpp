#pragma once

#include <mesh/detail/Coupling.hpp>

namespace halocline::detail
{

/// Collective. A key for each cell, by which cells near in space sort near in memory: the cell's
/// global number, or its place on a space-filling curve where that numbering is scrambled. Neither
/// the choice nor the keys depend on the partition.
Array<globalLabel> localityKeys(const PolyMesh& mesh, std::span<const globalLabel> globalCells,
                                const Coupling& coupling, const vector& lowerBound, const vector& upperBound,
                                Communicator comm);

} // namespace halocline::detail
