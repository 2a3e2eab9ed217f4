#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/SideSlices.hpp>
#include <finiteVolume/detail/sumsOfComponents.hpp>

namespace halocline
{
namespace
{

using detail::SideSlices;

/// The face of each side in SideSlices. Padding repeats the side before it, which changes no extreme.
struct RungFaces
{
    explicit RungFaces(const FvMesh& mesh)
    {
        const SideSlices& slices = mesh.shared<SideSlices>();
        faces.assign(slices.nRungs() + SideSlices::lookAhead, {});
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            localIndex face = 0;
            for (const std::ptrdiff_t rung : slices.rungsOf(cell))
            {
                const std::optional<CellSide> side = slices.sideOf(cell, rung);
                faces[rung][cell % SideSlices::width] = face =
                    side ? static_cast<localIndex>(side->face()) : face;
            }
        }
    }

    Array<SideSlices::Others> faces;
};

/// The range of a cell's neighbours, and that of its gradient's values at its faces' centres.
template<class Value>
class Extremes
{
public:
    /// The gradient's values are its products with positions, which saves a subtraction for each face.
    Extremes(const Value& own, const Value& atCentre)
        : own_(own), highest_(own), lowest_(own), atCentre_(atCentre), top_(atCentre), bottom_(atCentre)
    {
    }

    void add(const Value& other, const Value& atFace)
    {
        highest_ = simd::max(highest_, other);
        lowest_ = simd::min(lowest_, other);
        top_ = simd::max(top_, atFace);
        bottom_ = simd::min(bottom_, atFace);
    }

    /// The share of the gradient that keeps the one range within the other.
    Value allowedShare(scalar widening) const
    {
        // Worded so that it compiles without branches, which would often be mispredicted.
        const Value negligible = Value{} + scalar(1e-15);
        const Value slack = widening * (highest_ - lowest_);
        const auto share = [&](const Value& room, const Value& change)
        {
            const Value step = simd::max(change, negligible);
            return simd::min(room + simd::ifLess(negligible, step, Value{}, step), step) / step;
        };
        return simd::min(share(highest_ - own_ + slack, top_ - atCentre_),
                         share(own_ - lowest_ + slack, atCentre_ - bottom_));
    }

private:
    Value own_, highest_, lowest_, atCentre_, top_, bottom_;
};

/// Limits the gradients of some cells: a scalar's four cells abreast, and any other's with its components
/// abreast.
template<class T>
struct CellLimiter
{
    CellLimiter(const CellField<T>& field, scalar itsWidening)
        : slices(field.mesh().template shared<SideSlices>()),
          others(slices.others()),
          faces(field.mesh().template shared<RungFaces>().faces.data()),
          centres(field.mesh().C().data()),
          faceCentres(field.mesh().template shared<FaceCentres>().data()),
          values(field.data()),
          widening(itsWidening)
    {
    }

    void limitCell(std::ptrdiff_t cell, Gradient<T>* gradients) const
    {
        const std::size_t lane = static_cast<std::size_t>(cell) % SideSlices::width;
        const auto gradient = PackedGradient<T>::load(gradients + cell);
        simd::prefetchPast(centres + cell);
        Extremes extremes(simd::load(values + cell), gradient.along(centres[cell]));
        for (const std::ptrdiff_t rung : slices.rungsOf(cell))
        {
            simd::prefetch(faceCentres + faces[rung + SideSlices::lookAhead][lane]);
            extremes.add(simd::load(values + others[rung][lane]),
                         gradient.along(faceCentres[faces[rung][lane]]));
        }
        gradient.store(gradients + cell, extremes.allowedShare(widening));
    }

    void limitSlice(std::ptrdiff_t first, IndexRange cells, vector* gradients) const
    {
        using Abreast = simd::Packed<vector>;
        std::ptrdiff_t own[SideSlices::width];
        Abreast ofLane[SideSlices::width];
        detail::forLanes(
            [&](int lane)
            {
                own[lane] = std::clamp<std::ptrdiff_t>(first + lane, cells.begin, cells.end - 1);
                ofLane[lane] = simd::load(gradients + own[lane]);
            });
        const auto along = [&](const vector* positions, const auto& indices)
        {
            const auto product = [&](int lane)
            { return ofLane[lane] * simd::load(positions + indices[lane]); };
            return Abreast{detail::sumsOfComponents(product(0), product(1), product(2), product(3))};
        };
        simd::prefetchPast(centres + first, centres + first + 2);
        Extremes extremes(Abreast{SideSlices::Lanes::load(values + first)}, along(centres, own));
        for (const std::ptrdiff_t rung : slices.rungsOf(first))
        {
            detail::forLanes([&](int lane)
                             { simd::prefetch(faceCentres + faces[rung + SideSlices::lookAhead][lane]); });
            simd::prefetch(faces + rung + 4 * SideSlices::lookAhead);
            extremes.add({SideSlices::Lanes::gather(values, others[rung].data())},
                         along(faceCentres, faces[rung]));
        }
        const Abreast shares = extremes.allowedShare(widening);
        detail::forLanes(
            [&](int lane)
            {
                if (own[lane] == first + lane)
                {
                    simd::store(gradients + own[lane], shares.lanes[lane] * ofLane[lane]);
                }
            });
    }

    void operator()(IndexRange cells, Gradient<T>* gradients) const
    {
        if constexpr (std::is_arithmetic_v<T>)
        {
            detail::forSlices(cells, [&](std::ptrdiff_t first) { limitSlice(first, cells, gradients); });
        }
        else
        {
            forEach(cells, [&](std::ptrdiff_t cell) { limitCell(cell, gradients); });
        }
    }

    const SideSlices& slices;
    const SideSlices::Others* others;
    const SideSlices::Others* faces;
    const vector* centres;
    const vector* faceCentres;
    const T* values;
    scalar widening;
};

/// Shrinks each component's gradient until no face value leaves the range of the cell's neighbours
/// (Barth and Jespersen 1989). A coefficient below 1 widens that range.
template<class T>
class CellLimitedGrad : public KernelGradScheme<T>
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

    bool isLocal() const override { return unlimited_->isLocal(); }

    GradientKernel<T> kernel(const CellField<T>& field) const override
    {
        GradientKernel<T> unlimited = unlimited_->kernel(field);
        if (coefficient_ == 0)
        {
            return unlimited;
        }
        return [unlimited, field = field.share(),
                limit = CellLimiter<T>(field, 1 / coefficient_ - 1)](IndexRange cells, Gradient<T>* gradients)
        {
            constexpr localIndex cellsInCache = 128;
            forBlocks(cells.size(), cellsInCache,
                      [&](IndexRange part)
                      {
                          const IndexRange block{cells.begin + part.begin, cells.begin + part.end};
                          unlimited(block, gradients);
                          limit(block, gradients);
                      });
        };
    }

private:
    std::unique_ptr<GradScheme<T>> unlimited_;
    scalar coefficient_;
};

const bool cellLimitedAdded = addSchemeOfAnyRank<CellLimitedGrad>("cellLimited");

} // namespace
} // namespace halocline
