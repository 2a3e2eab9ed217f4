// Total-variation-diminishing convection (Sweby 1984), with the ratio of gradients in the form for
// unstructured meshes (Jasak, Weller and Gosman 1999).

#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>
#include <finiteVolume/fvc.hpp>

namespace halocline
{
namespace
{

class LimitedLinearLimiter
{
public:
    explicit LimitedLinearLimiter(TokenStream& tokens)
    {
        const auto coefficient = tokens.read<scalar>();
        if (coefficient < 0 || coefficient > 1)
        {
            throw tokens.error("the coefficient of limitedLinear must be from 0 to 1");
        }
        slope_ = 2 / std::max(coefficient, scalar(1e-15));
    }

    scalar operator()(scalar ratio) const { return std::clamp<scalar>(slope_ * ratio, 0, 1); }

private:
    scalar slope_;
};

struct VanLeerLimiter
{
    explicit VanLeerLimiter(TokenStream& /*tokens*/) {}

    scalar operator()(scalar ratio) const { return (ratio + std::abs(ratio)) / (1 + std::abs(ratio)); }
};

scalar gradientRatio(scalar upwindChange, scalar change)
{
    constexpr scalar largest = 1000;
    if (std::abs(upwindChange) >= largest * std::abs(change))
    {
        return ((upwindChange >= 0) == (change >= 0) ? 2 : -2) * largest - 1;
    }
    return 2 * upwindChange / change - 1;
}

/// A vector is judged in the direction in which it changes.
scalar gradientRatio(const vector& upwindChange, const vector& change)
{
    return gradientRatio(upwindChange.dot(change), change.squaredNorm());
}

/// Limits a field of T by the smoothness of a field of `Sensed`: itself, or a vector's squared length.
template<class Limiter, class T, class Sensed>
class Limited : public ConvectionScheme<T>
{
public:
    Limited(const FvMesh& /*mesh*/, TokenStream& tokens) : limiter_(tokens) {}

    std::span<const scalar> weights(const FaceField<scalar>& flux, const CellField<T>& field) override
    {
        if constexpr (std::is_same_v<T, Sensed>)
        {
            return limit(flux, field);
        }
        else
        {
            return limit(flux, pointwise(
                                   "magSqr(" + field.name() + ')',
                                   [](const T& value) { return value.squaredNorm(); }, field));
        }
    }

private:
    std::span<const scalar> limit(const FaceField<scalar>& flux, const CellField<Sensed>& sensed)
    {
        const FvMesh& mesh = flux.mesh();
        const auto gradient = fvc::grad(sensed);
        weights_ = detail::onInternalFaces<scalar>(
            mesh,
            [&](localIndex face, localIndex owner, localIndex neighbour)
            {
                const Sensed upwindChange =
                    along(mesh.delta(face), gradient[flux[face] > 0 ? owner : neighbour]);
                const scalar linearShare =
                    limiter_(gradientRatio(upwindChange, Sensed(sensed[neighbour] - sensed[owner])));
                return linearShare * mesh.weights()[face] + (flux[face] >= 0 ? 1 - linearShare : 0);
            });
        return weights_->values();
    }

    Limiter limiter_;
    std::optional<FaceField<scalar>> weights_;
};

template<class Limiter>
bool addLimited(const std::string& name)
{
    return ConvectionScheme<scalar>::Table::add<Limited<Limiter, scalar, scalar>>(name) &&
           ConvectionScheme<vector>::Table::add<Limited<Limiter, vector, scalar>>(name) &&
           ConvectionScheme<vector>::Table::add<Limited<Limiter, vector, vector>>(name + 'V');
}

const bool limitedSchemesAdded =
    addLimited<LimitedLinearLimiter>("limitedLinear") && addLimited<VanLeerLimiter>("vanLeer");

} // namespace
} // namespace halocline
