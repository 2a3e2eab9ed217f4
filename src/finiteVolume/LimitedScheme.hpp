#pragma once

#include <core/tensorForms.hpp>
#include <fields/algebra.hpp>
#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/sharedGrad.hpp>

namespace halocline
{

/// Sets, for each internal face of a block, the change of a field across the face and the change that the
/// upwind cell's gradient foretells.
using ChangesKernel = std::function<void(IndexRange faces, scalar* changes, scalar* foretold)>;

/// Collective. A vector is judged in the direction in which it changes.
template<class T>
ChangesKernel changesKernel(const FaceField<scalar>& flux, const CellField<T>& field);

/// Total-variation-diminishing convection (Sweby 1984), with the ratio of gradients in the form for
/// unstructured meshes (Jasak, Weller and Gosman 1999). `Limiter` is made from the scheme's arguments, and
/// turns that ratio into the share of linear interpolation. The smoothness is that of a field of `Sensed`: T
/// itself, or else the square of its magnitude.
template<class Limiter, class T, class Sensed>
class LimitedScheme : public KernelConvectionScheme<T>
{
public:
    /// As ConvectionScheme::Table makes it.
    LimitedScheme(const FvMesh& /*mesh*/, TokenStream& tokens) : limiter_(tokens) {}

    FaceValuesKernel ownerShares(const FaceField<scalar>& flux, const CellField<T>& field) override
    {
        if constexpr (std::is_same_v<T, Sensed>)
        {
            return limit(flux, changesKernel(flux, field));
        }
        else
        {
            const auto square = [](const T& value)
            {
                if constexpr (SymmTensorValue<T>)
                {
                    return asTensor(value).squaredNorm();
                }
                return value.squaredNorm();
            };
            return limit(flux, changesKernel(flux, pointwise("magSqr(" + field.name() + ')', square, field)));
        }
    }

private:
    FaceValuesKernel limit(const FaceField<scalar>& flux, ChangesKernel findChanges) const
    {
        return [limiter = limiter_, findChanges = std::move(findChanges),
                flux = flux.share()](IndexRange faces, scalar* values)
        {
            scalar changes[faceBlockSize];
            findChanges(faces, changes, values);
            forEach({0, faces.size()},
                    [=, changes = +changes](std::ptrdiff_t i)
                    {
                        constexpr scalar largest = 1000;
                        const scalar foretold = values[i];
                        const scalar bounded =
                            (foretold >= 0 ? largest : -largest) * (changes[i] >= 0 ? scalar{1} : scalar{-1});
                        const scalar quotient = foretold / changes[i];
                        const bool steep = std::abs(foretold) >= largest * std::abs(changes[i]);
                        values[i] = steep ? bounded : quotient;
                    });

            // In one loop, the chain from the division on is too long for the processor to overlap.
            forEach({0, faces.size()},
                    [=, out = flux->data() + faces.begin,
                     linear = flux->mesh().weights().data() + faces.begin](std::ptrdiff_t i)
                    {
                        const scalar linearShare = limiter(2 * values[i] - 1);
                        values[i] = linearShare * linear[i] + (out[i] >= 0 ? 1 - linearShare : 0);
                    });
        };
    }

    Limiter limiter_;
};

/// Registers the limiter for every rank of tensor, and with a V after its name for vectors in their own
/// direction.
template<class Limiter>
bool addLimitedScheme(const std::string& name)
{
    return ConvectionScheme<scalar>::Table::add<LimitedScheme<Limiter, scalar, scalar>>(name) &&
           ConvectionScheme<vector>::Table::add<LimitedScheme<Limiter, vector, scalar>>(name) &&
           ConvectionScheme<symmTensor>::Table::add<LimitedScheme<Limiter, symmTensor, scalar>>(name) &&
           ConvectionScheme<tensor>::Table::add<LimitedScheme<Limiter, tensor, scalar>>(name) &&
           ConvectionScheme<vector>::Table::add<LimitedScheme<Limiter, vector, vector>>(name + 'V');
}

} // namespace halocline
