#pragma once

#include <fields/Field.hpp>

namespace halocline::detail
{

template<class T>
T lerp(scalar ownerWeight, const T& owner, const T& neighbour)
{
    return ownerWeight * (owner - neighbour) + neighbour;
}

/// Calls `visit(face, owner, neighbour)` for the faces below `end`.
template<class Visit>
void forFaces(const FvMesh& mesh, localIndex end, Visit visit)
{
    const localIndex* owner = mesh.owner().data();
    const localIndex* neighbour = mesh.neighbour().data();
    for (localIndex face = 0; face < end; ++face)
    {
        visit(face, owner[face], neighbour[face]);
    }
}

/// The field of `formula(face, owner, neighbour)`.
template<class T, class Formula>
FaceField<T> onFaces(const FvMesh& mesh, std::string name, Formula formula)
{
    FaceField<T> result(mesh, std::move(name));
    forFaces(mesh, mesh.nFaces(), [&](localIndex face, localIndex owner, localIndex neighbour)
             { result[face] = formula(face, owner, neighbour); });
    return result;
}

/// The same on internal faces, and zero on the boundary.
template<class T, class Formula>
FaceField<T> onInternalFaces(const FvMesh& mesh, Formula formula)
{
    FaceField<T> result(mesh);
    forFaces(mesh, mesh.nInternalFaces(), [&](localIndex face, localIndex owner, localIndex neighbour)
             { result[face] = formula(face, owner, neighbour); });
    std::ranges::fill(result.values().subspan(mesh.nInternalFaces()), zero<T>());
    return result;
}

/// What `outflow(face, owner, neighbour)` takes out of each owned cell, over its volume. The other
/// slots take the far ends of faces, which spares the loop a branch, and are left meaningless.
template<class T, class Outflow>
CellField<T> netOutflow(const FvMesh& mesh, std::string name, Outflow outflow)
{
    CellField<T> result(mesh, std::move(name), zero<T>());
    forFaces(mesh, mesh.nFaces(),
             [&](localIndex face, localIndex owner, localIndex neighbour)
             {
                 const T amount = outflow(face, owner, neighbour);
                 result[owner] += amount;
                 result[neighbour] -= amount;
             });
    const auto volumes = mesh.V();
    for (std::size_t cell = 0; cell < volumes.size(); ++cell)
    {
        result[cell] *= 1 / volumes[cell];
    }
    return result;
}

} // namespace halocline::detail
