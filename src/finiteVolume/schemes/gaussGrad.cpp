#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>

namespace halocline
{
namespace
{

template<class T>
class GaussGrad : public GradScheme<T>
{
public:
    GaussGrad(const FvMesh& /*mesh*/, TokenStream& tokens)
    {
        if (!tokens.atEnd())
        {
            tokens.choose("interpolation scheme", {"linear"});
        }
    }

    CellField<Gradient<T>> cellGradient(const CellField<T>& field) const override
    {
        const auto areas = field.mesh().Sf();
        const auto weights = field.mesh().weights();
        return detail::netOutflow<Gradient<T>>(
            field.mesh(), {}, [&](localIndex face, localIndex owner, localIndex neighbour)
            { return outer(areas[face], detail::lerp(weights[face], field[owner], field[neighbour])); });
    }
};

const bool gaussGradAdded = addScheme<GaussGrad>("Gauss");

} // namespace
} // namespace halocline
