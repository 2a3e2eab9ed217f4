#pragma once

#include <fields/operands.hpp>
#include <finiteVolume/kernels.hpp>

namespace halocline
{

/// The coefficient of a Laplacian: a scalar or a tensor, as a constant or as a field on cells or faces. Each
/// of these converts to it, and a field is kept alive. Nothing here is collective.
class Diffusivity
{
public:
    /// How values in cells are brought to faces.
    enum class Mean
    {
        linear,  ///< By distance
        harmonic ///< As resistances in series; for scalars
    };

    /// What passes through a face is `values * conductance * difference`, and for a tensor `tangential &
    /// gradient`.
    struct OnFaces
    {
        FaceValuesKernel values;                             ///< For any faces
        std::uint64_t identity;                              ///< Equal only where the values are
        std::shared_ptr<const FaceField<vector>> tangential; ///< Null for a scalar
    };

    /// A constant. The dimensions of a plain number match any.
    template<ConstantOperand Constant>
    Diffusivity(const Constant& constant)
        : Diffusivity(asDimensioned(constant).quantity(), uniformValue(asDimensioned(constant).value()))
    {
    }

    /// A field. T is scalar, symmTensor or tensor.
    template<class T, Place Where>
    Diffusivity(const Field<T, Where>& field);

    /// Its name and dimensions.
    const Quantity& quantity() const { return quantity_; }

    /// Throws for a field of another mesh.
    OnFaces onFaces(const FvMesh& mesh, Mean mean) const { return bringToFaces_(mesh, mean, true); }

    /// The same for one who does not read the identity, which costs a pass over a field.
    OnFaces anonymousOnFaces(const FvMesh& mesh, Mean mean) const { return bringToFaces_(mesh, mean, false); }

private:
    using Bringer = std::function<OnFaces(const FvMesh&, Mean, bool identified)>;

    Diffusivity(Quantity quantity, Bringer bringer)
        : quantity_(std::move(quantity)), bringToFaces_(std::move(bringer))
    {
    }

    static Bringer uniformValue(scalar value);
    static Bringer uniformValue(const tensor& value);
    static Bringer uniformValue(const symmTensor& value) { return uniformValue(asTensor(value)); }

    Quantity quantity_;
    Bringer bringToFaces_;
};

} // namespace halocline
