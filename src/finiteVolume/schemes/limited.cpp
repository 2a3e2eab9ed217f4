#include <finiteVolume/LimitedScheme.hpp>

#include <finiteVolume/detail/FaceLookahead.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>
#include <finiteVolume/detail/sumsOfComponents.hpp>

namespace halocline
{

template<class T>
ChangesKernel changesKernel(const FaceField<scalar>& flux, const CellField<T>& field)
{
    return [flux = flux.share(), field = field.share(), gradient = detail::gradientInside(field),
            ahead = detail::FaceLookahead(field.mesh())](IndexRange faces, scalar* changes, scalar* foretold)
    {
        const FvMesh& mesh = flux->mesh();
        detail::forFaceChunks(
            faces,
            [&, out = flux->data(), values = field->data(), gradients = gradient->data(),
             centres = mesh.C().data(), owners = mesh.owner().data(),
             neighbours = mesh.neighbour().data()](std::ptrdiff_t first, std::ptrdiff_t count)
            {
                ahead.byFace(first, out, mesh.weights().data());
                ahead.bySlot(first, values, gradients, centres);
                const localIndex* from = owners + first;
                const localIndex* to = neighbours + first;
                localIndex upwind[detail::FaceLookahead::chunkSize];
                detail::forChunkFaces(count, [&](std::ptrdiff_t i)
                                      { upwind[i] = upwindOf(out[first + i], from[i], to[i]); });
                const auto changeAt = [&](std::ptrdiff_t i)
                { return simd::load(values + to[i]) - simd::load(values + from[i]); };
                const std::ptrdiff_t offset = first - faces.begin;
                if constexpr (std::is_arithmetic_v<T>)
                {
                    detail::sumComponents(count, foretold + offset,
                                          [&](std::ptrdiff_t i)
                                          {
                                              changes[offset + i] = changeAt(i);
                                              return simd::load(gradients + upwind[i]) *
                                                     (simd::load(centres + to[i]) -
                                                      simd::load(centres + from[i]));
                                          });
                }
                else
                {
                    detail::sumComponents(count, changes + offset,
                                          [&](std::ptrdiff_t i) { return changeAt(i) * changeAt(i); });
                    detail::sumComponents(count, foretold + offset,
                                          [&](std::ptrdiff_t i)
                                          {
                                              return changeAt(i) *
                                                     PackedGradient<T>::load(gradients + upwind[i])
                                                         .between(centres[from[i]], centres[to[i]]);
                                          });
                }
            });
    };
}

template ChangesKernel changesKernel(const FaceField<scalar>&, const CellField<scalar>&);
template ChangesKernel changesKernel(const FaceField<scalar>&, const CellField<vector>&);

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

    scalar operator()(scalar ratio) const { return simd::max(simd::min(slope_ * ratio, 1), 0); }

private:
    scalar slope_;
};

struct VanLeerLimiter
{
    explicit VanLeerLimiter(TokenStream& /*tokens*/) {}

    scalar operator()(scalar ratio) const { return (ratio + std::abs(ratio)) / (1 + std::abs(ratio)); }
};

const bool limitedSchemesAdded =
    addLimitedScheme<LimitedLinearLimiter>("limitedLinear") && addLimitedScheme<VanLeerLimiter>("vanLeer");

} // namespace
} // namespace halocline
