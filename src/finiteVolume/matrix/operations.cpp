// What is done to an assembled matrix, and read off it.

#include <Pstream/Activity.hpp>
#include <fields/Economies.hpp>
#include <fields/checks.hpp>
#include <finiteVolume/FvMatrix.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/detail/FaceLookahead.hpp>
#include <finiteVolume/detail/RelaxedFields.hpp>
#include <finiteVolume/detail/SideSlices.hpp>
#include <finiteVolume/detail/components.hpp>

namespace halocline
{

using detail::componentsIn;
using detail::SideSlices;

namespace
{

using BoundarySides = std::span<const SideSlices::BoundarySide>;

/// What fixing some cells touches.
struct FixedCells
{
    explicit FixedCells(const CellField<scalar>& fixed)
    {
        const FvMesh& mesh = fixed.mesh();
        const SideSlices& slices = mesh.shared<SideSlices>();
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            if (fixed[cell] != 0)
            {
                cells.push_back(cell);
                continue;
            }
            for (const std::ptrdiff_t rung : slices.rungsOf(cell))
            {
                const std::optional<CellSide> side = slices.sideOf(cell, rung);
                if (side && side->face() < mesh.nInternalFaces() && fixed[side->other()] != 0)
                {
                    inlets.emplace_back(cell, *side);
                }
            }
        }
        for (localIndex face = 0; face < mesh.nFaces(); ++face)
        {
            const bool internal = face < mesh.nInternalFaces();
            if (fixed[mesh.owner()[face]] != 0 || (internal && fixed[mesh.neighbour()[face]] != 0))
            {
                (internal ? internalFaces : boundaryFaces).push_back(face);
            }
        }
    }

    std::vector<localIndex> cells;
    std::vector<localIndex> internalFaces;
    std::vector<localIndex> boundaryFaces;

    /// From free cells to fixed ones, in each cell's own order, which is the same on any partition.
    std::vector<std::pair<localIndex, CellSide>> inlets;
};

/// A field's equation fixes the same cells step after step, for its walls and for its constraints.
class FixedCellsByField
{
public:
    explicit FixedCellsByField(const FvMesh& /*mesh*/) {}

    const FixedCells& of(const std::string& field, const CellField<scalar>& fixed)
    {
        constexpr std::size_t mostKept = 8;
        auto& kept = kept_[field];
        const std::uint64_t version = fixed.version();
        if (kept.size() == mostKept && !kept.contains(version))
        {
            kept.clear();
        }
        return kept.try_emplace(version, fixed).first->second;
    }

private:
    std::map<std::string, std::map<std::uint64_t, FixedCells>> kept_;
};

} // namespace

template<class T>
void FvMatrix<T>::setReference(localIndex cell, const T& value)
{
    if (cell >= 0)
    {
        coefficients_.source[cell] += coefficients_.diag[cell] * value;
        coefficients_.diag[cell] *= 2;
    }
}

template<class T>
void FvMatrix<T>::relax()
{
    relax(psi_->mesh().template shared<FvSolution>().equationRelaxation(psi_->name()).value_or(0));
}

template<class T>
void FvMatrix<T>::relax(scalar factor)
{
    if (factor <= 0)
    {
        return;
    }
    const FvMesh& mesh = psi_->mesh();
    Coefficients& c = coefficients_;
    mesh.shared<detail::RelaxedFields>().names.insert(psi_->name());
    const SideSlices& slices = mesh.shared<SideSlices>();
    slices.forBlocks(
        [&](IndexRange cells, BoundarySides boundary)
        {
            scalar offDiagonal[SideSlices::blockSize];
            scalar largest[SideSlices::blockSize];
            scalar least[SideSlices::blockSize];
            if (rowSums_.empty())
            {
                slices.sumInternalMagnitudes(cells, {c.upper.data(), lower().data()}, offDiagonal);
            }
            else
            {
                forEach({0, cells.size()}, [&, known = rowSums_.data() + cells.begin](std::ptrdiff_t i)
                        { offDiagonal[i] = known[i][1]; });
            }
            std::copy_n(c.diag.data() + cells.begin, cells.size(), largest);
            std::fill_n(least, cells.size(), 0);
            for (const auto [cell, face] : boundary)
            {
                const auto slope = componentsIn(c.boundary[face - mesh.nInternalFaces()].slope);
                largest[cell - cells.begin] += slope.abs().maxCoeff();
                least[cell - cells.begin] += slope.minCoeff();
            }

            // The diagonal is made dominant for every component, and then raised.
            forEach({0, cells.size()},
                    [&, diag = c.diag.data() + cells.begin, source = c.source.data() + cells.begin,
                     values = psi_->data() + cells.begin, inverse = 1 / factor](std::ptrdiff_t i)
                    {
                        const scalar relaxed =
                            simd::max(std::abs(largest[i]), offDiagonal[i]) * inverse - least[i];
                        source[i] += (relaxed - diag[i]) * values[i];
                        diag[i] = relaxed;
                    });
        });
}

template<class T>
void FvMatrix<T>::fixValues(const CellField<scalar>& fixed)
{
    const FvMesh& mesh = psi_->mesh();
    const VolField<T>& psi = *psi_;
    psi.requireMeshOf(fixed);
    Coefficients& c = coefficients();
    scalar* const couplings[] = {c.upper.data(), c.lower.empty() ? c.upper.data() : c.lower.data()};
    const FixedCells& found = mesh.shared<FixedCellsByField>().of(psi.name(), fixed);
    for (const auto& [cell, side] : found.inlets)
    {
        c.source[cell] -= couplings[side.inward()][side.face()] * psi[side.other()];
    }
    for (const localIndex face : found.internalFaces)
    {
        couplings[0][face] = couplings[1][face] = 0;
    }
    for (const localIndex face : found.boundaryFaces)
    {
        c.boundary[face - mesh.nInternalFaces()] = {zero<T>(), zero<T>()};
    }
    for (const localIndex cell : found.cells)
    {
        c.source[cell] = c.diag[cell] * psi[cell];
    }
}

template<class T>
Quantity FvMatrix<T>::ratePerValue(std::string name) const
{
    return productOf(std::move(name), quantity_, psi_->quantity(), -1);
}

template<class T>
CellField<scalar> FvMatrix<T>::A() const
{
    const Activity activity("A", psi_->name());
    const FvMesh& mesh = psi_->mesh();
    CellField<scalar> result(mesh);
    result.setQuantity(ratePerValue("A(" + psi_->name() + ')'));
    std::ranges::copy(coefficients_.diag, result.data());
    for (std::size_t i = 0; i < coefficients_.boundary.size(); ++i)
    {
        result[mesh.owner()[mesh.nInternalFaces() + i]] +=
            componentsIn(coefficients_.boundary[i].slope).mean();
    }
    forEach({0, mesh.nCells()}, [values = result.data(), volumes = mesh.V().data()](std::ptrdiff_t cell)
            { values[cell] /= volumes[cell]; });
    extrapolate(result);
    return result;
}

template<class T>
CellField<T> FvMatrix<T>::H() const
{
    return scaledH(quantity_.derived("H(" + psi_->name() + ')'), nullptr);
}

template<class T>
CellField<T> FvMatrix<T>::H(const CellField<scalar>& factors) const
{
    psi_->requireMeshOf(factors);
    return scaledH(
        productOf(fmt::format("({}*H({}))", factors.name(), psi_->name()), factors.quantity(), quantity_),
        factors.data());
}

template<class T>
CellField<T> FvMatrix<T>::scaledH(Quantity quantity, const scalar* factors) const
{
    checkOperand(*psi_, "H");
    const Activity activity("H", psi_->name());
    const FvMesh& mesh = psi_->mesh();
    const Coefficients& c = coefficients_;
    const SideSlices& slices = mesh.shared<SideSlices>();
    CellField<T> result(mesh);
    result.setQuantity(std::move(quantity));
    const T* values = psi_->data();
    const auto solved = simd::pack(detail::solvedComponents<T>(mesh.solvedDirections()));
    slices.forBlocks(
        [&](IndexRange cells, [[maybe_unused]] BoundarySides boundary)
        {
            simd::Packed<T> sums[SideSlices::blockSize];
            detail::forSlices(
                cells,
                [&, codes = slices.codes(), others = slices.others(),
                 couplings = SideSlices::FaceValues(c.upper.data(), lower().data())](std::ptrdiff_t first)
                {
                    simd::Packed<T> ofSlice[SideSlices::width] = {};
                    for (const std::ptrdiff_t rung : slices.rungsOf(first))
                    {
                        const std::ptrdiff_t later = rung + SideSlices::lookAhead;
                        simd::prefetch(couplings.at(codes[later][0]), values + others[later][0],
                                       values + others[later][2]);
                        detail::forLanes(
                            [&](int lane)
                            {
                                ofSlice[lane] += *couplings.at(codes[rung][lane]) *
                                                 simd::load(values + others[rung][lane]);
                            });
                    }
                    detail::forLanes([&](int lane) { sums[first - cells.begin + lane] = ofSlice[lane]; });
                });
            if constexpr (!std::is_arithmetic_v<T>)
            {
                // A takes the mean of the components' diagonals, which leaves the differences here.
                for (const auto [cell, face] : boundary)
                {
                    const T& slope = c.boundary[face - mesh.nInternalFaces()].slope;
                    sums[cell - cells.begin] +=
                        (simd::load(&slope) + -slope.mean()) * simd::load(values + cell);
                }
            }
            forEach(cells,
                    [&, volumes = mesh.V().data(), source = c.source.data(),
                     results = result.data()](std::ptrdiff_t cell)
                    {
                        simd::prefetchPast(source + cell, results + cell);
                        const auto sum = simd::load(source + cell) - sums[cell - cells.begin];
                        simd::store(results + cell, (factors != nullptr ? factors[cell] : 1) / volumes[cell] *
                                                        (solved * sum));
                    });
        });
    extrapolate(result);
    return result;
}

template<class T>
CellField<scalar> FvMatrix<T>::H1() const
{
    const Activity activity("H1", psi_->name());
    const FvMesh& mesh = psi_->mesh();
    const SideSlices& slices = mesh.shared<SideSlices>();
    CellField<scalar> result(mesh);
    result.setQuantity(ratePerValue("H(1)"));
    if (!rowSums_.empty() && !hasPositiveCoupling_)
    {
        forEach({0, mesh.nCells()}, [known = rowSums_.data(), volumes = mesh.V().data(),
                                     results = result.data()](std::ptrdiff_t cell)
                { results[cell] = known[cell][1] / volumes[cell]; });
    }
    else
    {
        forBlocks(mesh.nCells(), SideSlices::blockSize,
                  [&](IndexRange cells)
                  {
                      scalar sums[SideSlices::blockSize];
                      slices.sumInternal(cells, {coefficients_.upper.data(), lower().data()}, sums);
                      forEach(cells,
                              [&, volumes = mesh.V().data(), results = result.data()](std::ptrdiff_t cell)
                              { results[cell] = (0 - sums[cell - cells.begin]) / volumes[cell]; });
                  });
    }
    extrapolate(result);
    return result;
}

template<class T>
Quantity FvMatrix<T>::fluxQuantity() const
{
    return {"flux(" + psi_->name() + ')', quantity_.derived({}, {0, 3}).dimensions, true};
}

// Calls `use(place in results, flux)` for each face.
template<class T>
template<class Use>
void FvMatrix<T>::forFluxes(T* results, const Use& use) const
{
    checkOperand(*psi_, "the matrix's flux");
    const FvMesh& mesh = psi_->mesh();
    const Coefficients& c = coefficients_;
    if (c.lacksFluxCorrection || !mesh.shared<Economies>().fluxRequired(psi_->name()))
    {
        throw Error("the solver economises, so the flux of {}'s matrix needs Economies::setFluxRequired "
                    "before the matrix is assembled",
                    psi_->name());
    }
    const T* corrections = c.fluxCorrection ? c.fluxCorrection->data() : nullptr;
    const scalar* above = c.upper.data();
    const scalar* below = lower().data();
    detail::streamFaces(
        mesh, {0, mesh.nInternalFaces()},
        [&, ahead = detail::FaceLookahead(mesh)](std::ptrdiff_t face)
        {
            ahead.byFace(face, above, below, results, corrections != nullptr ? corrections : results,
                         mesh.owner().data(), mesh.neighbour().data());
            ahead.bySlot(face, psi_->data());
        },
        [=, values = psi_->data()](std::ptrdiff_t face, std::ptrdiff_t owner, std::ptrdiff_t neighbour)
        {
            const auto implicit =
                above[face] * simd::load(values + neighbour) - below[face] * simd::load(values + owner);
            use(results + face,
                corrections != nullptr ? implicit + simd::load(corrections + face) : implicit);
        });
    for (localIndex face = mesh.nInternalFaces(); face < mesh.nFaces(); ++face)
    {
        use(results + face,
            simd::pack<T>(c.boundary[face - mesh.nInternalFaces()].at((*psi_)[mesh.owner()[face]]) +
                          (corrections != nullptr ? corrections[face] : zero<T>())));
    }
}

template<class T>
FaceField<T> FvMatrix<T>::flux() const
{
    FaceField<T> result(psi_->mesh());
    result.setQuantity(fluxQuantity());
    forFluxes(result.data(), [](T* place, const simd::Packed<T>& value) { simd::store(place, value); });
    return result;
}

template<class T>
FaceField<T> FvMatrix<T>::fluxTakenFrom(FaceField<T> total) const
{
    psi_->requireMeshOf(total);
    FaceField<T> result = total.ownsValuesAlone() ? std::move(total) : total;
    const Quantity taken = fluxQuantity();
    result.setQuantity(matchOf('(' + result.name() + '-' + taken.name + ')', "-", result.quantity(), taken));
    forFluxes(result.data(),
              [](T* place, const simd::Packed<T>& value) { simd::store(place, simd::pack(*place) - value); });
    checkResult(result);
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template void FvMatrix<T>::setReference(localIndex, const T&);                                           \
    template void FvMatrix<T>::relax();                                                                      \
    template void FvMatrix<T>::relax(scalar);                                                                \
    template void FvMatrix<T>::fixValues(const CellField<scalar>&);                                          \
    template CellField<scalar> FvMatrix<T>::A() const;                                                       \
    template CellField<T> FvMatrix<T>::H() const;                                                            \
    template CellField<T> FvMatrix<T>::H(const CellField<scalar>&) const;                                    \
    template CellField<scalar> FvMatrix<T>::H1() const;                                                      \
    template FaceField<T> FvMatrix<T>::flux() const;                                                         \
    template FaceField<T> FvMatrix<T>::fluxTakenFrom(FaceField<T>) const;
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
