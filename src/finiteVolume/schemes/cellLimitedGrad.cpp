#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/GradientStencil.hpp>

namespace halocline
{
namespace
{

using detail::SideSlices;

/// The centres of the faces of some cells, by rung. Fields that take turns on the cells share one copy.
class RungCentres
{
public:
    explicit RungCentres(const FvMesh& mesh)
        : slices_(mesh.shared<SideSlices>()),
          faces_(mesh.shared<detail::RungFaces>().faces.data()),
          faceCentres_(mesh.shared<FaceCentres>().data())
    {
    }

    /// Valid until the next call. It starts at the first rung of the first cell.
    const detail::RungVectors* of(IndexRange cells)
    {
        const IndexRange rungs{static_cast<localIndex>(*slices_.rungsOf(cells.begin).begin()),
                               static_cast<localIndex>(*slices_.rungsOf(cells.end - 1).end())};
        if (rungs.begin != rungs_.begin || rungs.end != rungs_.end)
        {
            rungs_ = rungs;
            centres_.resize(rungs.size());
            forEach(
                {0, rungs.size()},
                [faces = faces_ + rungs.begin, from = faceCentres_, to = centres_.data()](std::ptrdiff_t i)
                {
                    simd::prefetch(faces + i + 4 * SideSlices::lookAhead);
                    detail::storeAbreast(to[i], [&](int lane) { return simd::load(from + faces[i][lane]); });
                });
        }
        return centres_.data();
    }

private:
    const SideSlices& slices_;
    const SideSlices::Others* faces_;
    const vector* faceCentres_;
    IndexRange rungs_{0, 0};
    Array<detail::RungVectors> centres_;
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
    CellLimiter(const CellField<T>& field, IndexRange cells, scalar itsWidening)
        : slices(field.mesh().template shared<SideSlices>()),
          others(slices.others()),
          firstRung(*slices.rungsOf(cells.begin).begin()),
          faceCentres(field.mesh().template shared<RungCentres>().of(cells)),
          centres(field.mesh().C().data()),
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
            const auto& [x, y, z] = faceCentres[rung - firstRung];
            extremes.add(simd::load(values + others[rung][lane]),
                         x[lane] * gradient.x + y[lane] * gradient.y + z[lane] * gradient.z);
        }
        gradient.store(gradients + cell, extremes.allowedShare(widening));
    }

    void limitSlice(std::ptrdiff_t first, IndexRange cells, vector* gradients) const
    {
        using Lanes = SideSlices::Lanes;
        using Abreast = simd::Packed<vector>;
        const auto cellOf = [&](int lane)
        { return std::clamp<std::ptrdiff_t>(first + lane, cells.begin, cells.end - 1); };
        detail::RungVectors gradient;
        detail::RungVectors centre;
        detail::storeAbreast(gradient, [&](int lane) { return simd::load(gradients + cellOf(lane)); });
        detail::storeAbreast(centre, [&](int lane) { return simd::load(centres + cellOf(lane)); });
        const auto along = [&](const detail::RungVectors& position)
        {
            const auto product = [&](int d)
            { return Lanes::load(gradient[d].data()) * Lanes::load(position[d].data()); };
            return Abreast{product(0) + product(1) + product(2)};
        };
        Extremes extremes(Abreast{Lanes::load(values + first)}, along(centre));
        for (const std::ptrdiff_t rung : slices.rungsOf(first))
        {
            extremes.add({Lanes::gather(values, others[rung].data())}, along(faceCentres[rung - firstRung]));
        }
        const Abreast shares = extremes.allowedShare(widening);
        detail::forLanes(
            [&](int lane)
            {
                if (cellOf(lane) == first + lane)
                {
                    simd::store(gradients + first + lane,
                                shares.lanes[lane] * simd::load(gradients + first + lane));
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
    std::ptrdiff_t firstRung;
    const detail::RungVectors* faceCentres;
    const vector* centres;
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
        return [unlimited, field = field.share(), widening = 1 / coefficient_ - 1](IndexRange cells,
                                                                                   Gradient<T>* gradients)
        {
            forBlocks(cells.size(), detail::gradientBlockSize,
                      [&](IndexRange part)
                      {
                          const IndexRange block{cells.begin + part.begin, cells.begin + part.end};
                          unlimited(block, gradients);
                          CellLimiter<T>(*field, block, widening)(block, gradients);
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
