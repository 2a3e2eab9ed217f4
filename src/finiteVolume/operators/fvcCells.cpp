// The explicit operators that gather over each cell's faces, and the mesh's geometry as fields.

#include <finiteVolume/fvc.hpp>

#include <Pstream/Activity.hpp>
#include <fields/checks.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/detail/GradientStencil.hpp>
#include <finiteVolume/detail/solvedInverse.hpp>

namespace halocline::fvc
{
namespace
{

template<class T>
CellField<T> extrapolated(CellField<T> field)
{
    const Activity activity("fvc", field.name());
    extrapolate(field);
    return field;
}

auto perVolume(const FvMesh& mesh)
{
    return [volumes = mesh.V().data()](std::ptrdiff_t cell, const auto& sum)
    { return 1 / volumes[cell] * sum; };
}

template<class Result, class T>
CellField<Result> gaussDivergence(const CellField<T>& field, const std::string& term)
{
    checkOperand(field, "fvc::div");
    const FvMesh& mesh = field.mesh();
    const Quantity quantity = field.quantity().derived("div(" + field.name() + ')', {0, -1});
    schemesOf(mesh).requireGaussLinear(term.empty() ? quantity.name : term);
    // A vector or a tensor is laid out as the gradient of a Result.
    const auto outflow = [areas = mesh.Sf().data(), weights = mesh.weights().data(),
                          values = field.data()](std::ptrdiff_t cell, const CellSide& side)
    {
        const vector& area = areas[side.face()];
        const scalar share = side.owned() - weights[side.face()];
        return (side.sign() - share) * PackedGradient<Result>::load(values + cell).along(area) +
               share * PackedGradient<Result>::load(values + side.other()).along(area);
    };
    return extrapolated(sumOverSides<Result>(mesh, quantity, outflow, perVolume(mesh)));
}

/// Each side's normal, times the inverse of the sum of its cell's normals times areas.
struct ReconstructionStencil : detail::GradientStencil
{
    explicit ReconstructionStencil(const FvMesh& mesh)
        : GradientStencil(mesh,
                          [&](localIndex /*cell*/, std::span<const CellSide> sides, vector* weights)
                          {
                              tensor moments = tensor::Zero();
                              for (std::size_t i = 0; i < sides.size(); ++i)
                              {
                                  const auto face = static_cast<localIndex>(sides[i].face());
                                  weights[i] = mesh.normal(face);
                                  moments += outer(weights[i], mesh.Sf()[face]);
                              }
                              const tensor inverse = detail::solvedInverse(mesh, moments);
                              for (vector& weight : std::span(weights, sides.size()))
                              {
                                  weight = inverse * weight;
                              }
                          })
    {
    }
};

struct FaceAreas
{
    explicit FaceAreas(const FvMesh& mesh)
        : values(onFaces<scalar>(mesh, {"magSf", Dimensions{0, 2}},
                                 [&](localIndex face, localIndex, localIndex) { return mesh.magSf(face); }))
    {
    }

    FaceField<scalar> values;
};

/// The mean of `valueAt(cell, side)`, weighted by area.
template<class T, class ValueAt>
CellField<T> meanOverSides(const FvMesh& mesh, const Quantity& of, const ValueAt& valueAt)
{
    const scalar* areas = mesh.shared<FaceAreas>().values.data();
    const auto perArea =
        [areas, &sides = mesh.shared<CellSides>()](std::ptrdiff_t cell, const simd::Packed<T>& sum)
    {
        scalar area = 0;
        for (const CellSide& side : sides[cell])
        {
            area += areas[side.face()];
        }
        return 1 / area * sum;
    };
    return extrapolated(sumOverSides<T>(
        mesh, of.derived("average(" + of.name + ')'), [&](std::ptrdiff_t cell, const CellSide& side)
        { return areas[side.face()] * valueAt(cell, side); }, perArea));
}

} // namespace

template<class T>
CellField<Gradient<T>> grad(const CellField<T>& field, const std::string& term)
{
    return *sharedGrad(field, term);
}

template<class T>
CellField<Gradient<T>> grad(const FaceField<T>& field)
{
    auto result = div(Sf(field.mesh()) * field);
    result.rename("grad(" + field.name() + ')');
    return result;
}

CellField<vector> curl(const CellField<vector>& field, const std::string& term)
{
    const std::string name = "curl(" + field.name() + ')';
    auto result = pointwise(
        {}, [](const tensor& g) { return vector(g(1, 2) - g(2, 1), g(2, 0) - g(0, 2), g(0, 1) - g(1, 0)); },
        *sharedGrad(field, term.empty() ? name : term));
    result.setQuantity(field.quantity().derived(name, {0, -1}));
    return result;
}

CellField<scalar> div(const FaceField<scalar>& flux, Ghosts ghosts)
{
    const FvMesh& mesh = flux.mesh();
    CellField<scalar> result(mesh);
    result.setQuantity(flux.quantity().derived("div(" + flux.name() + ')', {0, -3}));
    const auto take = [&](IndexRange cells, const scalar* outflows)
    {
        forEach(cells, [=, values = result.data(), volumes = mesh.V().data()](std::ptrdiff_t cell)
                { values[cell] = 1 / volumes[cell] * outflows[cell - cells.begin]; });
    };
    mesh.shared<detail::SideSlices>().sum(flux, detail::SideSlices::Summand::outflow, take);
    if (ghosts == Ghosts::needed)
    {
        return extrapolated(std::move(result));
    }
    std::ranges::fill(result.values().subspan(mesh.nCells()), 0);
    return result;
}

template<class T>
CellField<T> div(const FaceField<T>& flux)
{
    if constexpr (std::is_arithmetic_v<T>)
    {
        return div(flux, Ghosts::needed);
    }
    else
    {
        return extrapolated(sumOverSides<T>(
            flux.mesh(), flux.quantity().derived("div(" + flux.name() + ')', {0, -3}),
            [values = flux.data()](std::ptrdiff_t /*cell*/, const CellSide& side)
            { return side.sign() * simd::load(values + side.face()); }, perVolume(flux.mesh())));
    }
}

CellField<scalar> div(const CellField<vector>& field, const std::string& term)
{
    return gaussDivergence<scalar>(field, term);
}

CellField<vector> div(const CellField<tensor>& field, const std::string& term)
{
    return gaussDivergence<vector>(field, term);
}

CellField<vector> div(const CellField<symmTensor>& field, const std::string& term)
{
    auto full = pointwise({}, asTensor<symmTensor>, field);
    full.setQuantity(field.quantity());
    return div(full, term);
}

template<class T>
CellField<T> surfaceSum(const FaceField<T>& field)
{
    return extrapolated(sumOverSides<T>(
        field.mesh(), field.quantity().derived("surfaceSum(" + field.name() + ')'),
        [values = field.data()](std::ptrdiff_t /*cell*/, const CellSide& side)
        { return simd::load(values + side.face()); },
        [](std::ptrdiff_t /*cell*/, const simd::Packed<T>& sum) { return sum; }));
}

template<class T>
CellField<T> average(const FaceField<T>& field)
{
    return meanOverSides<T>(field.mesh(), field.quantity(),
                            [values = field.data()](std::ptrdiff_t /*cell*/, const CellSide& side)
                            { return simd::load(values + side.face()); });
}

template<class T>
CellField<T> average(const CellField<T>& field)
{
    checkOperand(field, "fvc::average");
    return meanOverSides<T>(field.mesh(), field.quantity(),
                            [values = field.data(), weights = field.mesh().weights().data()](
                                std::ptrdiff_t cell, const CellSide& side)
                            {
                                return simd::lerp(std::abs(side.owned() - weights[side.face()]),
                                                  simd::load(values + side.other()),
                                                  simd::load(values + cell));
                            });
}

CellField<scalar> average(const CellField<scalar>& field)
{
    return average<scalar>(field);
}

template<class T>
Dimensioned<T> domainIntegrate(const CellField<T>& field)
{
    checkValues(field, "fvc::domainIntegrate");
    const Activity activity("fvc::domainIntegrate", field.name());
    const FvMesh& mesh = field.mesh();
    Array<T> amounts(mesh.nCells());
    std::ranges::transform(mesh.V(), field.values(), amounts.begin(),
                           [](scalar volume, const T& value) -> T { return volume * value; });
    return {field.quantity().derived("domainIntegrate(" + field.name() + ')', {0, 3}),
            gSum(amounts, mesh.comm())};
}

CellField<vector> reconstruct(const FaceField<scalar>& flux)
{
    CellField<vector> result(flux.mesh());
    result.setQuantity(flux.quantity().derived("reconstruct(" + flux.name() + ')', {0, -2}));
    flux.mesh().shared<ReconstructionStencil>().sumFaceValues(flux, result.data());
    return extrapolated(std::move(result));
}

FaceField<scalar> magSf(const FvMesh& mesh)
{
    return mesh.shared<FaceAreas>().values;
}

FaceField<vector> Sf(const FvMesh& mesh)
{
    return onFaces<vector>(mesh, {"Sf", Dimensions{0, 2}, true},
                           [&](localIndex face, localIndex, localIndex) { return mesh.Sf()[face]; });
}

FaceField<vector> Cf(const FvMesh& mesh)
{
    return onFaces<vector>(mesh, {"Cf", Dimensions{0, 1}},
                           [&](localIndex face, localIndex, localIndex) { return mesh.Cf(face); });
}

CellField<vector> C(const FvMesh& mesh)
{
    CellField<vector> result(mesh);
    result.setQuantity({"C", Dimensions{0, 1}});
    std::ranges::copy(mesh.C(), result.data());
    return result;
}

CellField<scalar> V(const FvMesh& mesh)
{
    CellField<scalar> result(mesh);
    result.setQuantity({"V", Dimensions{0, 3}});
    std::ranges::copy(mesh.V(), result.data());
    return extrapolated(std::move(result));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template CellField<Gradient<T>> grad(const CellField<T>&, const std::string&);                           \
    template CellField<T> div(const FaceField<T>&);                                                          \
    template CellField<T> surfaceSum(const FaceField<T>&);                                                   \
    template CellField<T> average(const FaceField<T>&);                                                      \
    template CellField<T> average<T>(const CellField<T>&);                                                   \
    template Dimensioned<T> domainIntegrate(const CellField<T>&);
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

template CellField<vector> grad(const FaceField<scalar>&);
template CellField<tensor> grad(const FaceField<vector>&);

} // namespace halocline::fvc
