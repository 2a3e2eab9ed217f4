#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>

namespace halocline
{
namespace
{

/// Shrinks each component's gradient until no face value leaves the range of the cell's neighbours
/// (Barth and Jespersen 1989). A coefficient below 1 widens that range.
template<class T>
class CellLimitedGrad : public GradScheme<T>
{
public:
    CellLimitedGrad(const FvMesh& mesh, TokenStream& tokens)
        : unlimited_(readScheme<GradScheme<T>>(mesh, tokens)), coefficient_(tokens.read<scalar>())
    {
        if (coefficient_ < 0 || coefficient_ > 1)
        {
            throw tokens.error("the coefficient of cellLimited must be from 0 to 1");
        }
    }

    CellField<Gradient<T>> cellGradient(const CellField<T>& field) const override
    {
        auto gradient = unlimited_->cellGradient(field);
        if (coefficient_ == 0)
        {
            return gradient;
        }
        const FvMesh& mesh = field.mesh();
        const auto forSides = [&](auto visit)
        {
            detail::forFaces(mesh, mesh.nFaces(),
                             [&](localIndex face, localIndex owner, localIndex neighbour)
                             {
                                 if (owner < mesh.nCells())
                                 {
                                     visit(face, owner, neighbour);
                                 }
                                 if (neighbour < mesh.nCells())
                                 {
                                     visit(face, neighbour, owner);
                                 }
                             });
        };

        Array<Components> rise(mesh.nCells(), Components::Zero());
        Array<Components> fall(mesh.nCells(), Components::Zero());
        forSides(
            [&](localIndex /*face*/, localIndex cell, localIndex other)
            {
                const Components change(T(field[other] - field[cell]));
                rise[cell] = rise[cell].max(change);
                fall[cell] = fall[cell].min(change);
            });

        Array<Components> limiter(mesh.nCells(), Components::Ones());
        forSides(
            [&](localIndex face, localIndex cell, localIndex /*other*/)
            {
                const Components change(along(mesh.Cf(face) - mesh.C()[cell], gradient[cell]));
                for (int i = 0; i < nComponents<T>; ++i)
                {
                    const scalar slack = (1 / coefficient_ - 1) * (rise[cell][i] - fall[cell][i]);
                    const scalar room = change[i] > 0 ? rise[cell][i] + slack : fall[cell][i] - slack;
                    if (std::abs(change[i]) > scalar(1e-15))
                    {
                        limiter[cell][i] = std::min(limiter[cell][i], room / change[i]);
                    }
                }
            });
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            for (int i = 0; i < nComponents<T>; ++i)
            {
                gradient[cell].col(i) *= limiter[cell][i];
            }
        }
        return gradient;
    }

private:
    using Components = Eigen::Array<scalar, nComponents<T>, 1>;

    std::unique_ptr<GradScheme<T>> unlimited_;
    scalar coefficient_;
};

const bool cellLimitedAdded = addScheme<CellLimitedGrad>("cellLimited");

} // namespace
} // namespace halocline
