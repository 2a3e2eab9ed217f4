#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>
#include <finiteVolume/detail/solvedInverse.hpp>

namespace halocline
{
namespace
{

/// Sums `outer(step, change(owner, neighbour, step))` over each cell's faces, with the weights of the fit.
template<class Sum, class Change>
CellField<Sum> weightedMoments(const FvMesh& mesh, Change change)
{
    CellField<Sum> sums(mesh, {}, zero<Sum>());
    detail::forFaces(mesh, mesh.nFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         const vector step = face < mesh.nInternalFaces()
                                                 ? mesh.delta(face)
                                                 : vector(mesh.normal(face) / mesh.deltaCoeff(face));
                         const Sum moment = outer(vector(mesh.magSf(face) / step.squaredNorm() * step),
                                                  change(owner, neighbour, step));
                         sums[owner] += (1 - mesh.weights()[face]) * moment;
                         sums[neighbour] += mesh.weights()[face] * moment;
                     });
    return sums;
}

/// The inverse of each cell's normal equations.
struct LeastSquaresFit
{
    explicit LeastSquaresFit(const FvMesh& mesh)
        : inverses(
              weightedMoments<tensor>(mesh, [](localIndex, localIndex, const vector& step) { return step; }))
    {
        for (tensor& moments : inverses.values().first(mesh.nCells()))
        {
            moments = detail::solvedInverse(mesh, moments);
        }
    }

    CellField<tensor> inverses;
};

template<class T>
class LeastSquaresGrad : public GradScheme<T>
{
public:
    LeastSquaresGrad(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    CellField<Gradient<T>> cellGradient(const CellField<T>& field) const override
    {
        const FvMesh& mesh = field.mesh();
        auto gradient =
            weightedMoments<Gradient<T>>(mesh, [&](localIndex owner, localIndex neighbour, const vector&) -> T
                                         { return field[neighbour] - field[owner]; });
        const CellField<tensor>& inverses = mesh.shared<LeastSquaresFit>().inverses;
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            gradient[cell] = inverses[cell] * gradient[cell];
        }
        return gradient;
    }
};

const bool leastSquaresAdded = addScheme<LeastSquaresGrad>("leastSquares");

} // namespace
} // namespace halocline
