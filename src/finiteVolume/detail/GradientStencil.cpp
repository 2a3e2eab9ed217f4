#include <finiteVolume/detail/GradientStencil.hpp>

namespace halocline::detail
{
namespace
{

constexpr int width = SideSlices::width;

} // namespace

std::size_t GradientStencil::bytesOn(const FvMesh& mesh)
{
    return mesh.shared<SideSlices>().nRungs() * sizeof(RungVectors);
}

GradientStencil::GradientStencil(const FvMesh& mesh, const Weigher& weigh)
    : slices_(mesh.shared<SideSlices>()), weights_(slices_.nRungs(), RungVectors{})
{
    std::vector<CellSide> sides;
    std::vector<vector> ofCell;
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        const int lane = cell % width;
        const auto rungs = slices_.rungsOf(cell);
        sides.clear();
        for (const std::ptrdiff_t rung : rungs)
        {
            if (const std::optional<CellSide> side = slices_.sideOf(cell, rung))
            {
                sides.push_back(*side);
            }
        }
        ofCell.resize(sides.size());
        weigh(cell, sides, ofCell.data());
        for (std::size_t i = 0; i < sides.size(); ++i)
        {
            for (int direction = 0; direction < 3; ++direction)
            {
                weights_[rungs[i]][direction][lane] = ofCell[i][direction];
            }
        }
    }
}

template<class ValuesOf>
void GradientStencil::sumAbreast(IndexRange cells, vector* sums, const ValuesOf& valuesOf) const
{
    using Lanes = SideSlices::Lanes;
    forSlices(cells,
              [=, &slices = slices_, allWeights = weights_.data()](std::ptrdiff_t first)
              {
                  const auto valuesAt = valuesOf(first);
                  Lanes::Pack x = {};
                  Lanes::Pack y = {};
                  Lanes::Pack z = {};
                  for (const std::ptrdiff_t rung : slices.rungsOf(first))
                  {
                      const RungVectors& weights = allWeights[rung];
                      simd::prefetch(&weights + SideSlices::lookAhead);
                      const auto values = valuesAt(rung);
                      x += values * Lanes::load(weights[0].data());
                      y += values * Lanes::load(weights[1].data());
                      z += values * Lanes::load(weights[2].data());
                  }
                  forLanes(
                      [&](int lane)
                      {
                          if (first + lane >= cells.begin && first + lane < cells.end)
                          {
                              sums[first + lane] = {x[lane], y[lane], z[lane]};
                          }
                      });
              });
}

void GradientStencil::apply(IndexRange cells, const scalar* values, vector* gradients) const
{
    sumAbreast(cells, gradients,
               [values, others = slices_.others()](std::ptrdiff_t first)
               {
                   return [=, own = SideSlices::Lanes::load(values + first)](std::ptrdiff_t rung)
                   {
                       simd::prefetch(values + others[rung + SideSlices::lookAhead][0]);
                       return SideSlices::Lanes::gather(values, others[rung].data()) - own;
                   };
               });
}

void GradientStencil::sumFaceValues(const FaceField<scalar>& field, vector* sums) const
{
    const auto onFaces =
        [values = field.data(), faces = field.mesh().shared<RungFaces>().faces.data()](std::ptrdiff_t rung)
    { return SideSlices::Lanes::gather(values, faces[rung].data()); };
    sumAbreast({0, field.mesh().nCells()}, sums, [=](std::ptrdiff_t /*first*/) { return onFaces; });
}

template<class T>
void GradientStencil::apply(IndexRange cells, const T* values, Gradient<T>* gradients) const
{
    forEach(cells,
            [=, this](std::ptrdiff_t cell)
            {
                const std::size_t lane = static_cast<std::size_t>(cell) % width;
                const auto own = simd::load(values + cell);
                PackedGradient<T> sum;
                for (const std::ptrdiff_t rung : slices_.rungsOf(cell))
                {
                    const RungVectors& weights = weights_[rung];
                    simd::prefetch((&weights)[SideSlices::lookAhead].data()->data() + 3 * lane,
                                   values + slices_.others()[rung + SideSlices::lookAhead][lane]);
                    const auto change = simd::load(values + slices_.others()[rung][lane]) - own;
                    sum.x += weights[0][lane] * change;
                    sum.y += weights[1][lane] * change;
                    sum.z += weights[2][lane] * change;
                }
                sum.store(gradients + cell, scalar{1});
            });
}

template<class T>
GradientKernel<T> GradientStencil::kernel(const CellField<T>& field) const
{
    return [this, field = field.share()](IndexRange cells, Gradient<T>* gradients)
    { apply(cells, field->data(), gradients); };
}

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template GradientKernel<T> GradientStencil::kernel(const CellField<T>&) const;
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline::detail
