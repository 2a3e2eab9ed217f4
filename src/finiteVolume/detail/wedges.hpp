#pragma once

#include <fields/transforms.hpp>

namespace halocline::detail
{

/// A wedge face's value is its cell's, turned along an arc, but its normal gradient follows the chord to the
/// next cell round the axis. Calls `visit(face, the chord's middle less the face's value)` for each.
template<class T, class Visit>
void forWedgeChords([[maybe_unused]] const CellField<T>& field, [[maybe_unused]] const Visit& visit)
{
    if constexpr (!std::is_arithmetic_v<T>)
    {
        const FvMesh& mesh = field.mesh();
        for (const Patch& patch : mesh.patches())
        {
            if (!patch.rotation)
            {
                continue;
            }
            const tensor turn = *patch.rotation;
            const tensor toExcess = (tensor::Identity() + turn * turn) / 2 - turn;
            for (localIndex face = patch.start; face < patch.end(); ++face)
            {
                const T& inside = field[mesh.owner()[face]];
                if constexpr (VectorValue<T>)
                {
                    visit(face, transformed(toExcess, inside));
                }
                else
                {
                    const T onFace = transformed(turn, inside);
                    visit(face, T((inside + transformed(turn, onFace)) / 2 - onFace));
                }
            }
        }
    }
}

} // namespace halocline::detail
