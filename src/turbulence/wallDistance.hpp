#pragma once

#include <fields/Field.hpp>

namespace halocline
{

/// Collective on first use. The distance to the nearest wall, the same on any partition: exact in cells
/// with a wall face, and elsewhere to the nearest wall face's centre, as OpenFOAM's meshWave has it.
/// Walls are not seen through cyclic patches.
const CellField<scalar>& wallDistance(const FvMesh& mesh);

} // namespace halocline
