// Convection schemes whose weights do not depend on the field.

#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>
#include <finiteVolume/fvc.hpp>

namespace halocline
{
namespace
{

template<class T>
class Linear : public ConvectionScheme<T>
{
public:
    Linear(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    std::span<const scalar> weights(const FaceField<scalar>& flux, const CellField<T>& /*field*/) override
    {
        return flux.mesh().weights();
    }
};

template<class T>
class Upwind : public ConvectionScheme<T>
{
public:
    Upwind(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    std::span<const scalar> weights(const FaceField<scalar>& flux, const CellField<T>& /*field*/) override
    {
        weights_.resize(flux.size());
        std::ranges::transform(flux.values(), weights_.begin(), [](scalar out) { return out >= 0 ? 1 : 0; });
        return weights_;
    }

protected:
    Array<scalar> weights_;
};

/// Extends the upwind cell's value to the face along its gradient (Warming and Beam 1976).
template<class T>
class LinearUpwind : public Upwind<T>
{
public:
    LinearUpwind(const FvMesh& mesh, TokenStream& tokens)
        : Upwind<T>(mesh, tokens), gradientTerm_(tokens.read<std::string>())
    {
    }

    std::optional<FaceField<T>> correction(const FaceField<scalar>& flux,
                                           const CellField<T>& field) const override
    {
        const FvMesh& mesh = field.mesh();
        const auto gradient = fvc::grad(field, gradientTerm_);
        return detail::onInternalFaces<T>(mesh,
                                          [&](localIndex face, localIndex owner, localIndex neighbour)
                                          {
                                              const localIndex cell = flux[face] > 0 ? owner : neighbour;
                                              return along(mesh.Cf(face) - mesh.C()[cell], gradient[cell]);
                                          });
    }

private:
    std::string gradientTerm_;
};

/// linearUpwind, cut back where it would overshoot linear interpolation in its own direction.
class LinearUpwindV : public LinearUpwind<vector>
{
public:
    using LinearUpwind::LinearUpwind;

    std::optional<FaceField<vector>> correction(const FaceField<scalar>& flux,
                                                const CellField<vector>& field) const override
    {
        auto result = LinearUpwind::correction(flux, field);
        const FvMesh& mesh = field.mesh();
        detail::forFaces(mesh, mesh.nInternalFaces(),
                         [&](localIndex face, localIndex owner, localIndex neighbour)
                         {
                             vector& step = (*result)[face];
                             const scalar share = (flux[face] > 0 ? 1 : 0) - mesh.weights()[face];
                             const scalar allowed = share * step.dot(field[neighbour] - field[owner]);
                             if (step.squaredNorm() > std::max<scalar>(allowed, 0))
                             {
                                 step *= std::max<scalar>(allowed, 0) / step.squaredNorm();
                             }
                         });
        return result;
    }
};

/// Three parts linear to one part linearUpwind.
template<class T>
class Lust : public LinearUpwind<T>
{
public:
    using LinearUpwind<T>::LinearUpwind;

    std::span<const scalar> weights(const FaceField<scalar>& flux, const CellField<T>& field) override
    {
        const auto upwindWeights = LinearUpwind<T>::weights(flux, field);
        std::ranges::transform(upwindWeights, flux.mesh().weights(), this->weights_.begin(),
                               [](scalar upwind, scalar linear) { return (upwind + 3 * linear) / 4; });
        return this->weights_;
    }

    std::optional<FaceField<T>> correction(const FaceField<scalar>& flux,
                                           const CellField<T>& field) const override
    {
        return *LinearUpwind<T>::correction(flux, field) / 4;
    }
};

const bool upwindedSchemesAdded = addScheme<Linear>("linear") && addScheme<Upwind>("upwind") &&
                                  addScheme<LinearUpwind>("linearUpwind") && addScheme<Lust>("LUST") &&
                                  LinearUpwindV::Table::add<LinearUpwindV>("linearUpwindV");

} // namespace
} // namespace halocline
