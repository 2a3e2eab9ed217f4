#include <finiteVolume/Diffusivity.hpp>

#include <fields/checks.hpp>
#include <finiteVolume/detail/FaceLookahead.hpp>

namespace halocline
{
namespace
{

using OnFaces = Diffusivity::OnFaces;

OnFaces givenOnFaces(const FaceField<scalar>& field)
{
    return {[field = field.share()](IndexRange faces, scalar* values)
            { std::copy_n(field->data() + faces.begin, faces.size(), values); }, 0, nullptr};
}

OnFaces meanOnFaces(const CellField<scalar>& field, Diffusivity::Mean mean)
{
    const scalar* weights = field.mesh().weights().data();
    const scalar* cells = field.data();
    const auto linear = [=, field = field.share(),
                         ahead = detail::FaceLookahead(field.mesh())](IndexRange faces, scalar* values)
    {
        const FvMesh& mesh = field->mesh();
        const localIndex end = std::clamp(mesh.nInternalFaces(), faces.begin, faces.end);
        std::copy_n(cells + mesh.slot(end), faces.end - end, values + (end - faces.begin));
        detail::streamFaces(
            mesh, {faces.begin, end},
            [&](std::ptrdiff_t face)
            {
                ahead.byFace(face, weights, mesh.owner().data(), mesh.neighbour().data());
                ahead.bySlot(face, cells);
            },
            [=](std::ptrdiff_t face, std::ptrdiff_t owner, std::ptrdiff_t neighbour)
            { values[face - faces.begin] = simd::lerp(weights[face], cells[owner], cells[neighbour]); });
    };
    const auto harmonic = [=, nInternal = field.mesh().nInternalFaces()](localIndex face, localIndex owner,
                                                                         localIndex neighbour)
    {
        // A cell's resistance goes with its distance from the face, which is the other cell's weight.
        const scalar sum = simd::lerp(weights[face], cells[owner], cells[neighbour]);
        return face >= nInternal ? cells[neighbour] : sum == 0 ? 0 : cells[owner] * cells[neighbour] / sum;
    };
    if (mean == Diffusivity::Mean::harmonic)
    {
        return {faceValuesKernel(field.mesh(), harmonic, field.share()), 0, nullptr};
    }
    return {linear, 0, nullptr};
}

/// Splits `tensorAt(face, owner, neighbour)` into what acts along the face's normal and the rest.
template<class TensorAt>
OnFaces splitOnFaces(const FvMesh& mesh, TensorAt tensorAt)
{
    FaceField<scalar> normal(mesh);
    FaceField<vector> tangential(mesh);
    for (localIndex face = 0; face < mesh.nFaces(); ++face)
    {
        const vector n = mesh.normal(face);
        const vector conducting = tensorAt(face, mesh.owner()[face], mesh.neighbour()[face]).transpose() * n;
        normal[face] = conducting.dot(n);
        tangential[face] = mesh.magSf(face) * (conducting - normal[face] * n);
    }
    OnFaces result = givenOnFaces(normal);
    result.tangential = tangential.share();
    return result;
}

template<class T, Place Where>
OnFaces fieldOnFaces(const Field<T, Where>& field, const FvMesh& mesh, Diffusivity::Mean mean)
{
    if (&field.mesh() != &mesh)
    {
        throw Error("the coefficient {} and the field of its Laplacian are of two different meshes",
                    field.name());
    }
    Where == Place::cells ? checkOperand(field, "a Laplacian") : checkValues(field, "a Laplacian");
    if constexpr (std::is_arithmetic_v<T> && Where == Place::faces)
    {
        return givenOnFaces(field);
    }
    else if constexpr (std::is_arithmetic_v<T>)
    {
        return meanOnFaces(field, mean);
    }
    else if constexpr (Where == Place::faces)
    {
        return splitOnFaces(mesh,
                            [&](localIndex face, localIndex, localIndex) { return asTensor(field[face]); });
    }
    else
    {
        if (mean != Diffusivity::Mean::linear)
        {
            throw Error("system/fvSchemes: {} is a tensor, which has no harmonic mean", field.name());
        }
        return splitOnFaces(
            mesh, [&](localIndex face, localIndex owner, localIndex neighbour)
            { return asTensor(simd::lerp(mesh.weights()[face], field[owner], field[neighbour])); });
    }
}

template<class T, Place Where>
std::uint64_t identityOf(const Field<T, Where>& field, Diffusivity::Mean mean)
{
    const std::array parts{field.version(), static_cast<std::uint64_t>(mean),
                           static_cast<std::uint64_t>(Where)};
    return fingerprint(std::as_bytes(std::span(parts)));
}

} // namespace

template<class T, Place Where>
Diffusivity::Diffusivity(const Field<T, Where>& field)
    : Diffusivity(field.quantity(),
                  [field = field.share()](const FvMesh& mesh, Mean mean, bool identified)
                  {
                      OnFaces result = fieldOnFaces(*field, mesh, mean);
                      result.identity = identified ? identityOf(*field, mean) : 0;
                      return result;
                  })
{
}

Diffusivity::Bringer Diffusivity::uniformValue(scalar value)
{
    return [value](const FvMesh& /*mesh*/, Mean /*mean*/, bool /*identified*/) -> OnFaces
    {
        return {[value](IndexRange faces, scalar* values) { std::fill_n(values, faces.size(), value); },
                fingerprint(std::as_bytes(std::span(&value, 1))), nullptr};
    };
}

Diffusivity::Bringer Diffusivity::uniformValue(const tensor& value)
{
    return [value](const FvMesh& mesh, Mean /*mean*/, bool /*identified*/)
    {
        OnFaces result = splitOnFaces(mesh, [&](localIndex, localIndex, localIndex) { return value; });
        result.identity = fingerprint(std::as_bytes(std::span(&value, 1)));
        return result;
    };
}

template Diffusivity::Diffusivity(const CellField<scalar>&);
template Diffusivity::Diffusivity(const CellField<symmTensor>&);
template Diffusivity::Diffusivity(const CellField<tensor>&);
template Diffusivity::Diffusivity(const FaceField<scalar>&);
template Diffusivity::Diffusivity(const FaceField<symmTensor>&);
template Diffusivity::Diffusivity(const FaceField<tensor>&);

} // namespace halocline
