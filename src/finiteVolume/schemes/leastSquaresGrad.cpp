#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/GradientStencil.hpp>
#include <finiteVolume/detail/solvedInverse.hpp>

namespace halocline
{
namespace
{

/// What the difference across each side adds to the gradient that fits best.
struct LeastSquaresFit : detail::GradientStencil
{
    explicit LeastSquaresFit(const FvMesh& mesh)
        : GradientStencil(mesh, [&](localIndex /*cell*/, std::span<const CellSide> sides, vector* weights)
                          { fit(mesh, sides, weights); })
    {
    }

    static void fit(const FvMesh& mesh, std::span<const CellSide> sides, vector* weights)
    {
        tensor moments = tensor::Zero();
        for (std::size_t i = 0; i < sides.size(); ++i)
        {
            const auto face = static_cast<localIndex>(sides[i].face());
            const vector step = face < mesh.nInternalFaces()
                                    ? vector(sides[i].sign() * mesh.delta(face))
                                    : vector(mesh.normal(face) / mesh.deltaCoeff(face));
            const scalar share = std::abs(sides[i].owned() - mesh.weights()[face]);
            weights[i] = share * mesh.magSf(face) / step.squaredNorm() * step;
            moments += outer(weights[i], step);
        }
        const tensor inverse = detail::solvedInverse(mesh, moments);
        std::for_each_n(weights, sides.size(), [&](vector& weight) { weight = inverse * weight; });
    }
};

template<class T>
class LeastSquaresGrad : public KernelGradScheme<T>
{
public:
    LeastSquaresGrad(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    GradientKernel<T> kernel(const CellField<T>& field) const override
    {
        return field.mesh().template shared<LeastSquaresFit>().kernel(field);
    }
};

const bool leastSquaresAdded = addSchemeOfAnyRank<LeastSquaresGrad>("leastSquares");

} // namespace
} // namespace halocline
