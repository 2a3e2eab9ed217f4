// The limited gradients besides cellLimited.

#include <fields/VolField.hpp>
#include <finiteVolume/Schemes.hpp>

namespace halocline
{
namespace
{

/// Each cell's sides in the order of the whole mesh's faces, for the limiters whose result depends on it.
struct SidesInFileOrder
{
    explicit SidesInFileOrder(const FvMesh& mesh) : starts(mesh.nCells() + 1, 0)
    {
        std::vector<bool> cyclic(mesh.nSlots());
        std::ranges::for_each(mesh.images(), [&](const GhostImage& image) { cyclic[image.ghost] = true; });
        const auto place = [&](const CellSide& side)
        {
            const auto face = static_cast<localIndex>(side.face());
            return face >= mesh.nInternalFaces()
                       ? std::pair(2, globalLabel{mesh.globalBoundaryFace(face)})
                       : std::pair(static_cast<int>(cyclic[side.other()]), mesh.globalCells()[side.other()]);
        };
        const CellSides& given = mesh.shared<CellSides>();
        sides.reserve(given.size());
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            const auto first = sides.insert(sides.end(), given[cell].begin(), given[cell].end());
            std::ranges::stable_sort(first, sides.end(), {}, place);
            starts[cell + 1] = sides.size();
        }
    }

    std::span<const CellSide> operator[](std::ptrdiff_t cell) const
    {
        return {sides.data() + starts[cell], sides.data() + starts[cell + 1]};
    }

    std::vector<CellSide> sides;
    std::vector<std::size_t> starts;
};

/// What a limiter needs of a field.
template<class T>
struct GradientBounds
{
    /// The rise and the fall that a face may have from its cell.
    struct Range
    {
        void add(const simd::Packed<T>& change)
        {
            rise = simd::max(rise, change);
            fall = simd::min(fall, change);
        }

        simd::Packed<T> rise{}, fall{};
    };

    GradientBounds(const CellField<T>& limited, scalar coefficient)
        : field(limited.share()),
          widening(1 / coefficient - 1),
          centres(limited.mesh().C().data()),
          faceCentres(limited.mesh().template shared<FaceCentres>().data()),
          sides(&limited.mesh().template shared<SidesInFileOrder>())
    {
        const FvMesh& mesh = limited.mesh();
        const auto* stored = mesh.findField<VolField<T>>(limited.name());
        for (std::size_t i = 0; i < mesh.patches().size(); ++i)
        {
            const Patch& patch = mesh.patches()[i];
            fixedFaces.insert(fixedFaces.end(), patch.size,
                              stored != nullptr ? stored->conditions()[i]->traits().fixesValue
                                                : !patch.kind().isConstraint());
        }
    }

    simd::Packed<T> change(std::ptrdiff_t cell, const CellSide& side) const
    {
        return simd::load(field->data() + side.other()) - simd::load(field->data() + cell);
    }

    vector toFace(std::ptrdiff_t cell, const CellSide& side) const
    {
        const vector& face = faceCentres[side.face()];
        return {face[0] - centres[cell][0], face[1] - centres[cell][1], face[2] - centres[cell][2]};
    }

    /// Whether the value beyond a face is a bound of its own, and not the cell's value again.
    bool binds(const CellSide& side) const
    {
        const std::ptrdiff_t onBoundary = side.face() - field->mesh().nInternalFaces();
        return onBoundary < 0 || fixedFaces[onBoundary] != 0;
    }

    /// Takes from the gradient, along the way to the face alone, what leads out of the range.
    void clip(PackedGradient<T>& gradient, const vector& way, const Range& range) const
    {
        const auto slack = widening * (range.rise - range.fall);
        const auto foretold = gradient.along(way);
        const auto change = simd::max(simd::min(foretold, range.rise + slack), range.fall - slack) - foretold;

        // Most faces need nothing, and the branch lets the next one start without waiting for this.
        if (simd::dot(change, change) != 0)
        {
            gradient.add(way, 1 / (way[0] * way[0] + way[1] * way[1] + way[2] * way[2]) * change);
        }
    }

    std::shared_ptr<const CellField<T>> field;
    scalar widening;
    const vector* centres;
    const vector* faceCentres;
    const SidesInFileOrder* sides;
    std::vector<char> fixedFaces;
};

/// Keeps each face within the range of all the cell's neighbours, and leaves the other directions alone.
struct CellMultidimensional
{
    template<class T>
    static scalar limit(const GradientBounds<T>& bounds, std::ptrdiff_t cell, PackedGradient<T>& gradient)
    {
        typename GradientBounds<T>::Range range;
        for (const CellSide& side : (*bounds.sides)[cell])
        {
            range.add(bounds.change(cell, side));
        }
        for (const CellSide& side : (*bounds.sides)[cell])
        {
            bounds.clip(gradient, bounds.toFace(cell, side), range);
        }
        return 1;
    }
};

/// The same within the range of the face's own two cells.
struct FaceMultidimensional
{
    template<class T>
    static scalar limit(const GradientBounds<T>& bounds, std::ptrdiff_t cell, PackedGradient<T>& gradient)
    {
        for (const CellSide& side : (*bounds.sides)[cell])
        {
            if (bounds.binds(side))
            {
                typename GradientBounds<T>::Range range;
                range.add(bounds.change(cell, side));
                bounds.clip(gradient, bounds.toFace(cell, side), range);
            }
        }
        return 1;
    }
};

/// One factor for the whole gradient. A vector is judged in the direction in which the gradient changes it.
struct FaceFactor
{
    template<class T>
    static scalar limit(const GradientBounds<T>& bounds, std::ptrdiff_t cell, PackedGradient<T>& gradient)
    {
        scalar factor = 1;
        for (const CellSide& side : (*bounds.sides)[cell])
        {
            const auto foretold = gradient.along(bounds.toFace(cell, side));
            const scalar wanted = simd::dot(foretold, foretold);
            const scalar found = simd::dot(foretold, bounds.change(cell, side));
            // As in OpenFOAM, a vector's range is widened for the face's owner alone.
            const scalar widening = bounds.widening * (std::is_arithmetic_v<T> ? 1 : side.owned());
            const scalar allowed = simd::max(found, 0) + widening * std::abs(found);
            if (wanted * factor > allowed && bounds.binds(side))
            {
                factor = allowed / wanted;
            }
        }
        return factor;
    }
};

/// `Limiter::limit` changes a cell's gradient, and returns a factor for it.
template<class Limiter, class T>
class LimitedGrad : public KernelGradScheme<T>
{
public:
    LimitedGrad(const FvMesh& mesh, TokenStream& tokens)
        : unlimited_(readScheme<GradScheme<T>>(mesh, tokens)), coefficient_(tokens.read<scalar>())
    {
        if (coefficient_ < 0 || coefficient_ > 1)
        {
            throw tokens.error("the coefficient of a limited gradient must be from 0 to 1");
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
        return [unlimited, bounds = GradientBounds<T>(field, coefficient_)](IndexRange cells,
                                                                            Gradient<T>* gradients)
        {
            constexpr localIndex cellsInCache = 128;
            forBlocks(cells.size(), cellsInCache,
                      [&](IndexRange part)
                      {
                          const IndexRange block{cells.begin + part.begin, cells.begin + part.end};
                          unlimited(block, gradients);
                          forEach(block,
                                  [&](std::ptrdiff_t cell)
                                  {
                                      auto gradient = PackedGradient<T>::load(gradients + cell);
                                      const scalar factor = Limiter::limit(bounds, cell, gradient);
                                      gradient.store(gradients + cell, factor);
                                  });
                      });
        };
    }

private:
    std::unique_ptr<GradScheme<T>> unlimited_;
    scalar coefficient_;
};

template<class Limiter>
bool addLimitedGrad(const std::string& name)
{
    return GradScheme<scalar>::Table::add<LimitedGrad<Limiter, scalar>>(name) &&
           GradScheme<vector>::Table::add<LimitedGrad<Limiter, vector>>(name);
}

const bool limitedGradsAdded = addLimitedGrad<CellMultidimensional>("cellMDLimited") &&
                               addLimitedGrad<FaceMultidimensional>("faceMDLimited") &&
                               addLimitedGrad<FaceFactor>("faceLimited");

} // namespace
} // namespace halocline
