#include <fields/Field.hpp>

#include <fields/detail/Transforms.hpp>

namespace halocline
{

template<class T>
void updateGhosts(CellField<T>& field)
{
    detail::updateGhostsDuring(field, [] {});
}

template<class T>
void extrapolate(CellField<T>& field)
{
    const FvMesh& mesh = field.mesh();
    const auto fillBoundary = [&]
    {
        for (const Patch& patch : mesh.patches())
        {
            const bool mirrored = patch.isSymmetry();
            for (localIndex face = patch.start; face < patch.end(); ++face)
            {
                const T& inside = field[mesh.owner()[face]];
                field[mesh.slot(face)] = mirrored ? detail::symmetricPart(mesh.normal(face), inside) : inside;
            }
        }
    };
    detail::updateGhostsDuring(field, fillBoundary);
}

template void updateGhosts(CellField<scalar>&);
template void updateGhosts(CellField<vector>&);
template void updateGhosts(CellField<tensor>&);
template void extrapolate(CellField<scalar>&);
template void extrapolate(CellField<vector>&);
template void extrapolate(CellField<tensor>&);

} // namespace halocline
