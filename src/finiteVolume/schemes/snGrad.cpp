#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/FaceFlux.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>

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
    static constexpr localIndex chunkSize = detail::FaceLookahead::chunkSize;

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

    /// Calls `visit(first face, count, their areas)` for the parts of a range that have any, each within one
    /// chunk. It is compiled twice, once for a known count.
    template<class Visit>
    void forChunks(IndexRange faces, const Visit& visit) const
    {
        for (localIndex first = faces.begin; first < faces.end;)
        {
            const localIndex chunk = first / chunkSize;
            const localIndex end = std::min((chunk + 1) * chunkSize, faces.end);
            if (starts_[chunk] >= 0 && end - first == chunkSize)
            {
                visit(first, chunkSize, values_.data() + starts_[chunk]);
            }
            else if (starts_[chunk] >= 0)
            {
                visit(first, end - first, values_.data() + starts_[chunk] + first % chunkSize);
            }
            first = end;
        }
    }

private:
    std::vector<localIndex> starts_;
    Array<vector> values_;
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
        const auto gradient = detail::gradientInside(field);
        return [adjust, gradient, fluxOf = detail::FaceFlux(mesh), ahead = detail::FaceLookahead(mesh),
                &all = mesh.shared<CorrectionAreas>(), &mesh,
                field = field.share()](IndexRange block, const scalar* factors, simd::Packed<T>* sums)
        {
            const auto correct = [&, gradients = gradient->data(), owners = mesh.owner().data(),
                                  neighbours = mesh.neighbour().data(), weights = mesh.weights().data()](
                                     std::ptrdiff_t first, std::ptrdiff_t count, const vector* areas)
            {
                const auto add = [&](std::ptrdiff_t i, const simd::Packed<T>& flux)
                {
                    const std::ptrdiff_t face = first + i;
                    sums[face - block.begin] +=
                        factors[face - block.begin] * adjust(flux, face, owners[face], neighbours[face]);
                };
                if constexpr (std::is_arithmetic_v<T>)
                {
                    scalar fluxes[CorrectionAreas::chunkSize];
                    fluxOf.through(areas, gradients, first, count, fluxes);
                    detail::forChunkFaces(count, [&](std::ptrdiff_t i) { add(i, fluxes[i]); });
                }
                else
                {
                    ahead.byFace(0, areas);
                    ahead.bySlot(first, gradients);
#pragma GCC unroll 2
                    for (std::ptrdiff_t i = 0; i < count; ++i)
                    {
                        const auto along = [&](localIndex slot)
                        { return PackedGradient<T>::load(gradients + slot).along(areas[i]); };
                        add(i, simd::lerp(weights[first + i], along(owners[first + i]),
                                          along(neighbours[first + i])));
                    }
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
