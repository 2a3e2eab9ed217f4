#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/sumsOfComponents.hpp>
#include <finiteVolume/sharedGrad.hpp>

#include <ranges>

namespace halocline
{
namespace
{

template<class T>
class UncorrectedSnGrad : public KernelSnGradScheme<T>
{
public:
    UncorrectedSnGrad(const FvMesh& mesh, TokenStream& /*tokens*/) : mesh_(mesh) {}

    std::span<const scalar> conductances() const override { return mesh_.conductances(); }

protected:
    const FvMesh& mesh_;
};

struct OrthogonalConductances
{
    explicit OrthogonalConductances(const FvMesh& mesh)
        : values(mesh.conductances().begin(), mesh.conductances().end())
    {
        for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
        {
            values[face] = mesh.magSf(face) / mesh.delta(face).norm();
        }
        for (const FaceOverlap& overlap : mesh.overlaps())
        {
            values[overlap.face] =
                mesh.magSf(overlap.face) / (mesh.delta(overlap.face) - overlap.slip).norm();
        }
    }

    Array<scalar> values;
};

/// Treats each face as if it were normal to the line between its cells.
template<class T>
class OrthogonalSnGrad : public UncorrectedSnGrad<T>
{
public:
    using UncorrectedSnGrad<T>::UncorrectedSnGrad;

    std::span<const scalar> conductances() const override
    {
        const FvMesh& mesh = this->mesh_;
        return mesh.orthogonal() ? mesh.conductances() : mesh.shared<OrthogonalConductances>().values;
    }
};

/// The part of each internal face's area that the difference between its two cells does not cover. On much of
/// a block mesh that is nothing but the rounding of the points, so it is kept only for the chunks that have
/// any.
class CorrectionAreas
{
public:
    static constexpr localIndex chunkSize = 16;

    explicit CorrectionAreas(const FvMesh& mesh)
    {
        std::map<localIndex, vector> slips;
        for (const FaceOverlap& overlap : mesh.overlaps())
        {
            slips.emplace(overlap.face, overlap.slip);
        }
        const auto areaOf = [&](localIndex face) -> vector
        {
            const scalar extent =
                mesh.C()[mesh.owner()[face]].cwiseAbs().maxCoeff() + mesh.delta(face).lpNorm<1>();
            const scalar rounding = 16 * std::numeric_limits<scalar>::epsilon() * extent;
            const scalar conductance = mesh.conductances()[face];
            vector area = mesh.Sf()[face] - conductance * mesh.delta(face);
            if (const auto slip = slips.find(face); slip != slips.end())
            {
                area += conductance * slip->second;
            }
            return area.cwiseAbs().maxCoeff() > conductance * rounding ? area : vector::Zero();
        };
        localIndex size = 0;
        forBlocks(mesh.nInternalFaces(), chunkSize,
                  [&](IndexRange faces)
                  {
                      const bool none =
                          std::ranges::all_of(std::views::iota(faces.begin, faces.end),
                                              [&](localIndex face) { return areaOf(face).isZero(0); });
                      starts_.push_back(none ? -1 : std::exchange(size, size + chunkSize));
                  });
        values_.resize(size);
        for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
        {
            if (const localIndex start = starts_[face / chunkSize]; start >= 0)
            {
                values_[start + face % chunkSize] = areaOf(face);
            }
        }
    }

    /// Calls `visit(faces, their areas)` for the parts of a range that have any, each within one chunk.
    template<class Visit>
    void forChunks(IndexRange faces, const Visit& visit) const
    {
        for (localIndex first = faces.begin; first < faces.end;)
        {
            const localIndex chunk = first / chunkSize;
            const localIndex end = std::min((chunk + 1) * chunkSize, faces.end);
            if (starts_[chunk] >= 0)
            {
                visit(IndexRange{first, end}, values_.data() + starts_[chunk] + first % chunkSize);
            }
            first = end;
        }
    }

private:
    std::vector<localIndex> starts_;
    Array<vector> values_;
};

/// A gradient on faces, times their areas.
template<class T>
struct GradientFlux
{
    const localIndex* owners;
    const localIndex* neighbours;
    const scalar* weights;
    const Gradient<T>* gradients;
    UpcomingCells upcoming;

    void operator()(IndexRange faces, const vector* areas, simd::Packed<T>* fluxes) const
    {
        const std::ptrdiff_t first = faces.begin;
        std::ptrdiff_t i = 0;
        if constexpr (std::is_arithmetic_v<T>)
        {
            const auto products = [&](std::ptrdiff_t at)
            {
                const std::ptrdiff_t face = first + at;
                upcoming.prefetch(face, gradients);
                return simd::load(areas + at) * simd::lerp(weights[face],
                                                           simd::load(gradients + owners[face]),
                                                           simd::load(gradients + neighbours[face]));
            };
            for (; i + 4 <= faces.size(); i += 4)
            {
                simd::prefetchPast(areas + i, areas + i + 2);
                simd::Lanes<scalar, 4>::store(
                    fluxes + i,
                    detail::sumsOfComponents(products(i), products(i + 1), products(i + 2), products(i + 3)));
            }
            for (; i < faces.size(); ++i)
            {
                const auto last = products(i);
                fluxes[i] = detail::sumsOfComponents(last, last, last, last)[0];
            }
        }
        else
        {
            for (; i < faces.size(); ++i)
            {
                const std::ptrdiff_t face = first + i;
                simd::prefetchPast(areas + i);
                upcoming.prefetch(face, gradients);
                fluxes[i] = simd::lerp(weights[face],
                                       PackedGradient<T>::load(gradients + owners[face]).along(areas[i]),
                                       PackedGradient<T>::load(gradients + neighbours[face]).along(areas[i]));
            }
        }
    }
};

/// The over-relaxed correction for non-orthogonality (Jasak 1996).
template<class T>
class CorrectedSnGrad : public UncorrectedSnGrad<T>
{
public:
    using UncorrectedSnGrad<T>::UncorrectedSnGrad;

    CorrectionKernel<T> corrections(const CellField<T>& field) const override
    {
        return corrected(field, [](const simd::Packed<T>& extra, std::ptrdiff_t, localIndex, localIndex)
                         { return extra; });
    }

protected:
    /// `adjust(correction, face, owner, neighbour)` has the last word.
    template<class Adjust>
    CorrectionKernel<T> corrected(const CellField<T>& field, Adjust adjust) const
    {
        const FvMesh& mesh = this->mesh_;
        if (mesh.orthogonal())
        {
            return {};
        }
        const auto gradient = fvc::sharedGrad(field);
        const GradientFlux<T> fluxOf{mesh.owner().data(), mesh.neighbour().data(), mesh.weights().data(),
                                     gradient->data(), UpcomingCells(mesh)};
        return [adjust, fluxOf, gradient, &all = mesh.shared<CorrectionAreas>(),
                field = field.share()](IndexRange block, const scalar* factors, simd::Packed<T>* sums)
        {
            const auto correct = [=](IndexRange faces, const vector* areas)
            {
                simd::Packed<T> fluxes[CorrectionAreas::chunkSize];
                fluxOf(faces, areas, fluxes);
                const std::ptrdiff_t offset = faces.begin - block.begin;
                const std::ptrdiff_t size = faces.size();
#if !defined(__clang__)
#pragma GCC ivdep
#endif
                for (std::ptrdiff_t i = 0; i < size; ++i)
                {
                    const std::ptrdiff_t face = faces.begin + i;
                    sums[offset + i] += factors[offset + i] *
                                        adjust(fluxes[i], face, fluxOf.owners[face], fluxOf.neighbours[face]);
                }
            };
            simd::dispatch([&](auto /*registers*/) { all.forChunks(block, correct); });
        };
    }
};

/// Lets the correction make up no more than the given share of the gradient.
template<class T>
class LimitedSnGrad : public CorrectedSnGrad<T>
{
public:
    LimitedSnGrad(const FvMesh& mesh, TokenStream& tokens) : CorrectedSnGrad<T>(mesh, tokens)
    {
        if (tokens.peek().isWord())
        {
            tokens.choose("scheme to limit", {"corrected"});
        }
        share_ = tokens.read<scalar>();
        if (share_ < 0 || share_ > 1)
        {
            throw tokens.error("the coefficient of limited must be from 0 to 1");
        }
    }

    CorrectionKernel<T> corrections(const CellField<T>& field) const override
    {
        return this->corrected(
            field,
            [conductances = this->conductances().data(), share = share_, values = field.data()](
                const simd::Packed<T>& extra, std::ptrdiff_t face, localIndex owner, localIndex neighbour)
            {
                const auto change = simd::load(values + neighbour) - simd::load(values + owner);
                const auto size = [](const simd::Packed<T>& value)
                {
                    if constexpr (std::is_same_v<T, vector>)
                    {
                        return std::sqrt(simd::dot(value, value));
                    }
                    return mag(simd::unpack<T>(value));
                };
                const scalar allowed = share * conductances[face] * size(change);
                const scalar taken = (1 - share) * size(extra) + std::numeric_limits<scalar>::min();
                return simd::min(allowed, taken) / taken * extra;
            });
    }

private:
    scalar share_;
};

const bool snGradSchemesAdded = addSchemeOfAnyRank<UncorrectedSnGrad>("uncorrected") &&
                                addSchemeOfAnyRank<OrthogonalSnGrad>("orthogonal") &&
                                addSchemeOfAnyRank<CorrectedSnGrad>("corrected") &&
                                addSchemeOfAnyRank<LimitedSnGrad>("limited");

} // namespace
} // namespace halocline
