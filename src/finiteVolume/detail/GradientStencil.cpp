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
    : slices_(mesh.shared<SideSlices>()), weights_(3 * slices_.nRungs(), RungVectors::value_type{})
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
                weights_[3 * rungs[i] + direction][lane] = ofCell[i][direction];
            }
            planar_ = planar_ && ofCell[i].z() == 0;
        }
    }
    if (planar_)
    {
        for (std::size_t i = 0; i < 2 * slices_.nRungs(); ++i)
        {
            weights_[i] = weights_[i + i / 2];
        }
        weights_.resize(2 * slices_.nRungs());
        weights_.shrink_to_fit();
    }
}

template<int NDirections, class ValuesOf>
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
                      const auto* weights = allWeights + NDirections * rung;
                      simd::prefetch(weights + NDirections * SideSlices::lookAhead);
                      const auto values = valuesAt(rung);
                      x += values * Lanes::load(weights[0].data());
                      y += values * Lanes::load(weights[1].data());
                      if constexpr (NDirections == 3)
                      {
                          simd::prefetch(weights + NDirections * SideSlices::lookAhead + 2);
                          z += values * Lanes::load(weights[2].data());
                      }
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

template<int NDirections>
void GradientStencil::apply(IndexRange cells, const scalar* values, vector* gradients) const
{
    sumAbreast<NDirections>(cells, gradients,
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
    const auto valuesOf = [=](std::ptrdiff_t /*first*/) { return onFaces; };
    const IndexRange cells{0, field.mesh().nCells()};
    planar_ ? sumAbreast<2>(cells, sums, valuesOf) : sumAbreast<3>(cells, sums, valuesOf);
}

template<int NDirections, class T>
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
                    const auto* weights = weights_.data() + NDirections * rung;
                    simd::prefetch(weights[NDirections * SideSlices::lookAhead].data() + NDirections * lane,
                                   values + slices_.others()[rung + SideSlices::lookAhead][lane]);
                    const auto change = simd::load(values + slices_.others()[rung][lane]) - own;
                    sum.x += weights[0][lane] * change;
                    sum.y += weights[1][lane] * change;
                    if constexpr (NDirections == 3)
                    {
                        sum.z += weights[2][lane] * change;
                    }
                }
                sum.store(gradients + cell, scalar{1});
            });
}

template<class T>
GradientKernel<T> GradientStencil::kernel(const CellField<T>& field) const
{
    return [this, field = field.share()](IndexRange cells, Gradient<T>* gradients)
    { planar_ ? apply<2>(cells, field->data(), gradients) : apply<3>(cells, field->data(), gradients); };
}

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template GradientKernel<T> GradientStencil::kernel(const CellField<T>&) const;
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline::detail
