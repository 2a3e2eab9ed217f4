#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>
#include <finiteVolume/fvc.hpp>

namespace halocline
{
namespace
{

template<class T>
class UncorrectedSnGrad : public SnGradScheme<T>
{
public:
    UncorrectedSnGrad(const FvMesh& mesh, TokenStream& /*tokens*/) : mesh_(mesh) {}

    std::span<const scalar> conductances() const override { return mesh_.conductances(); }

protected:
    const FvMesh& mesh_;
};

struct OrthogonalConductances
{
    explicit OrthogonalConductances(const FvMesh& mesh)
        : values(mesh.conductances().begin(), mesh.conductances().end())
    {
        for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
        {
            values[face] = mesh.magSf(face) / mesh.delta(face).norm();
        }
    }

    Array<scalar> values;
};

/// Treats each face as if it were normal to the line between its cells.
template<class T>
class OrthogonalSnGrad : public UncorrectedSnGrad<T>
{
public:
    using UncorrectedSnGrad<T>::UncorrectedSnGrad;

    std::span<const scalar> conductances() const override
    {
        const FvMesh& mesh = this->mesh_;
        return mesh.orthogonal() ? mesh.conductances() : mesh.shared<OrthogonalConductances>().values;
    }
};

/// The part of each internal face's area that the difference between its two cells does not cover.
struct CorrectionAreas
{
    explicit CorrectionAreas(const FvMesh& mesh) : values(mesh.nInternalFaces())
    {
        for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
        {
            values[face] = mesh.Sf()[face] - mesh.conductances()[face] * mesh.delta(face);
        }
    }

    Array<vector> values;
};

/// The over-relaxed correction for non-orthogonality (Jasak 1996).
template<class T>
class CorrectedSnGrad : public UncorrectedSnGrad<T>
{
public:
    using UncorrectedSnGrad<T>::UncorrectedSnGrad;

    std::optional<FaceField<T>> correction(const CellField<T>& field) const override
    {
        const FvMesh& mesh = this->mesh_;
        if (mesh.orthogonal())
        {
            return std::nullopt;
        }
        const auto gradient = fvc::grad(field);
        const std::span<const vector> areas = mesh.shared<CorrectionAreas>().values;
        return detail::onInternalFaces<T>(
            mesh,
            [&](localIndex face, localIndex owner, localIndex neighbour)
            {
                return along(areas[face],
                             detail::lerp(mesh.weights()[face], gradient[owner], gradient[neighbour]));
            });
    }
};

/// Lets the correction make up no more than the given share of the gradient.
template<class T>
class LimitedSnGrad : public CorrectedSnGrad<T>
{
public:
    LimitedSnGrad(const FvMesh& mesh, TokenStream& tokens) : CorrectedSnGrad<T>(mesh, tokens)
    {
        if (tokens.peek().isWord())
        {
            tokens.choose("scheme to limit", {"corrected"});
        }
        share_ = tokens.read<scalar>();
        if (share_ < 0 || share_ > 1)
        {
            throw tokens.error("the coefficient of limited must be from 0 to 1");
        }
    }

    std::optional<FaceField<T>> correction(const CellField<T>& field) const override
    {
        auto result = CorrectedSnGrad<T>::correction(field);
        const FvMesh& mesh = this->mesh_;
        detail::forFaces(
            mesh, result ? mesh.nInternalFaces() : 0,
            [&](localIndex face, localIndex owner, localIndex neighbour)
            {
                const scalar plain = mesh.conductances()[face] * mag(T(field[neighbour] - field[owner]));
                const scalar extra = mag((*result)[face]);
                (*result)[face] *= std::min<scalar>(
                    share_ * plain / ((1 - share_) * extra + scalar(1e-15) * mesh.magSf(face)), 1);
            });
        return result;
    }

private:
    scalar share_;
};

const bool snGradSchemesAdded =
    addScheme<UncorrectedSnGrad>("uncorrected") && addScheme<OrthogonalSnGrad>("orthogonal") &&
    addScheme<CorrectedSnGrad>("corrected") && addScheme<LimitedSnGrad>("limited");

} // namespace
} // namespace halocline
