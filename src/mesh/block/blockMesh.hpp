#pragma once

#include <mesh/PolyMesh.hpp>

namespace halocline
{

/// The mesh that a blockMeshDict describes, with cells, faces and points numbered as OpenFOAM numbers them.
/// A feature that is not supported is refused by name. Not collective.
PolyMesh blockMesh(const Dictionary& description);

} // namespace halocline
