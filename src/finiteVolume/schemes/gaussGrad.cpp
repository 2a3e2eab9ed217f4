#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/GradientStencil.hpp>

namespace halocline
{
namespace
{

/// Gauss's sum with its geometry worked out beforehand, where that pays. It is up to three times as fast
/// while it stays in the cache, and on a larger mesh gains too little for its memory.
struct GaussStencil
{
    explicit GaussStencil(const FvMesh& mesh)
    {
        constexpr std::size_t mostBytes = std::size_t{32} << 20;
        if (mesh.reproducible() || detail::GradientStencil::bytesOn(mesh) > mostBytes)
        {
            return;
        }
        bool closed = true;
        stencil.emplace(
            mesh,
            [&](localIndex cell, std::span<const CellSide> sides, vector* weights)
            {
                vector gap = vector::Zero();
                scalar surface = 0;
                for (const CellSide& side : sides)
                {
                    const vector& area = mesh.Sf()[side.face()];
                    *weights++ = (side.owned() - mesh.weights()[side.face()]) / mesh.V()[cell] * area;
                    gap += side.sign() * area;
                    surface += area.lpNorm<1>();
                }
                closed = closed && gap.lpNorm<1>() <= scalar(sizeof(scalar) == 4 ? 1e-5 : 1e-12) * surface;
            });

        // Between empty patches that are not parallel, even a uniform field has a gradient.
        if (!closed)
        {
            stencil.reset();
        }
    }

    std::optional<detail::GradientStencil> stencil;
};

template<class T>
class GaussGrad : public KernelGradScheme<T>
{
public:
    GaussGrad(const FvMesh& /*mesh*/, TokenStream& tokens)
    {
        if (!tokens.atEnd())
        {
            tokens.choose("interpolation scheme", {"linear"});
        }
    }

    GradientKernel<T> kernel(const CellField<T>& field) const override
    {
        if (const auto& stencil = field.mesh().template shared<GaussStencil>().stencil)
        {
            return stencil->kernel(field);
        }
        return [field = field.share()](IndexRange cells, Gradient<T>* gradients)
        {
            const FvMesh& mesh = field->mesh();
            forEach(cells,
                    [=, &sides = mesh.shared<CellSides>(), values = field->data(), areas = mesh.Sf().data(),
                     weights = mesh.weights().data(), volumes = mesh.V().data()](std::ptrdiff_t cell)
                    {
                        const auto own = simd::load(values + cell);
                        GradientSum<T> sum;
                        for (const CellSide& side : sides[cell])
                        {
                            if (const CellSide* later = sides.upcoming(side))
                            {
                                simd::prefetch(areas + later->face(), weights + later->face(),
                                               values + later->other());
                            }

                            // The other cell's share, with the sign that turns the area outward.
                            const scalar share = side.owned() - weights[side.face()];
                            sum.add(areas[side.face()],
                                    side.sign() * own + share * (simd::load(values + side.other()) - own));
                        }
                        sum.store(gradients + cell, 1 / volumes[cell]);
                    });
        };
    }
};

const bool gaussGradAdded = addSchemeOfAnyRank<GaussGrad>("Gauss");

} // namespace
} // namespace halocline
