#include <multiphase/detail/CorrectionLimiter.hpp>

namespace halocline::detail
{
namespace
{

constexpr int taking = 0;
constexpr int giving = 1;

/// A cell allows no correction if all of them together would change it by less than this.
constexpr scalar negligibleChange = std::numeric_limits<scalar>::epsilon() / 100;

/// Both ways in one register. A correction's sign is random, so a branch on it would often be mispredicted.
using Pair = simd::Packed<vector2D>;

Pair swapped(const Pair& pair)
{
    return simd::pack(vector2D(pair.lanes[giving], pair.lanes[taking]));
}

Pair waysOf(scalar outflow)
{
    return simd::max(simd::pack(vector2D(-outflow, outflow)), Pair{});
}

/// What leaves makes room for what enters, and the reverse.
Pair sharesOf(const Pair& room, const Pair& wanted, const Pair& limited)
{
    const Pair ones = Pair{} + 1;
    const Pair free = room + swapped(limited);
    const Pair part = simd::max(free, Pair{}) / simd::max(wanted, std::numeric_limits<scalar>::min() * ones);
    return simd::ifLess(free, wanted, simd::min(part, ones), ones);
}

} // namespace

CorrectionLimiter::CorrectionLimiter(const MULES::Controls& controls, const volScalarField& psi,
                                     std::span<const scalar> inertia, CellField<scalar>& predicted,
                                     FaceField<scalar>& correction, const FaceField<scalar>* flux)
    : controls_(controls),
      psi_(psi),
      mesh_(psi.mesh()),
      inertia_(inertia),
      predicted_(predicted),
      correction_(correction),
      shares_(mesh_.nCells() + mesh_.nGhosts())
{
    describeBoundary(flux);
    survey();
    exchange();
    for (int iteration = 1; iteration < controls.nLimiterIter; ++iteration)
    {
        tighten();
        exchange();
    }
}

void CorrectionLimiter::describeBoundary(const FaceField<scalar>* flux)
{
    const localIndex first = mesh_.nInternalFaces();
    fixesValue_.resize(mesh_.nFaces() - first);
    limited_.resize(fixesValue_.size());
    for (const auto& condition : psi_.conditions())
    {
        const Patch& patch = condition->patch();
        std::fill_n(fixesValue_.begin() + (patch.start - first), patch.size, condition->traits().fixesValue);
    }
    for (localIndex face = first; flux != nullptr && face < mesh_.nFaces(); ++face)
    {
        limited_[face - first] = static_cast<char>((*flux)[face] + correction_[face] > 0);
    }
}

void CorrectionLimiter::survey()
{
    const CellSides& sides = mesh_.shared<CellSides>();
    const scalar* const corrections = correction_.data();
    const scalar* const values = psi_.data();
    const scalar extraOnBoundary =
        std::max<scalar>(controls_.boundaryExtremaCoeff - controls_.extremaCoeff, 0);
    tight_.resize(mesh_.nCells());
    std::size_t nTight = 0;
    active_.reserve(mesh_.nCells());
    for (localIndex cell = 0; cell < mesh_.nCells(); ++cell)
    {
        // A quick look pays away from the interface, which is where the last cell was if it was idle.
        const scalar negligible = negligibleChange * inertia_[cell];
        shares_[cell] = {0, 0};
        if (active_.empty() || active_.back() != cell - 1)
        {
            scalar total = 0;
            for (const CellSide& side : sides[cell])
            {
                total += std::abs(corrections[side.face()]);
            }
            if (2 * total <= negligible)
            {
                continue;
            }
        }

        Pair wanted{};
        scalar highest = 0;
        scalar lowest = 1;
        const auto count = [&](const CellSide& side)
        { wanted += waysOf(side.sign() * corrections[side.face()]); };
        const auto widen = [&](const CellSide& side)
        {
            highest = simd::max(highest, values[side.other()]);
            lowest = simd::min(lowest, values[side.other()]);
        };
        for (const CellSide& side : sides.internal(cell))
        {
            count(side);
            widen(side);
        }
        for (const CellSide& side : sides.boundary(cell))
        {
            count(side);
            if (fixesValue_[side.face() - mesh_.nInternalFaces()] != 0)
            {
                widen(side);
            }
            else
            {
                highest += extraOnBoundary;
                lowest -= extraOnBoundary;
            }
        }
        if (wanted.lanes[taking] + wanted.lanes[giving] <= negligible)
        {
            continue;
        }
        active_.push_back(cell);
        highest = simd::min(highest + controls_.extremaCoeff, 1);
        lowest = simd::max(lowest - controls_.extremaCoeff, 0);
        highest = simd::min(simd::lerp(controls_.smoothLimiter, values[cell], highest), 1);
        lowest = simd::max(simd::lerp(controls_.smoothLimiter, values[cell], lowest), 0);
        const Pair room =
            inertia_[cell] * simd::pack(vector2D(highest - predicted_[cell], predicted_[cell] - lowest));
        simd::store(&shares_[cell], sharesOf(room, wanted, wanted));

        Tight& tight = tight_[nTight];
        simd::store(&tight.room, room);
        simd::store(&tight.wanted, wanted);
        tight.cell = cell;
        const auto lacks = room.lanes < wanted.lanes;
        nTight += (lacks[taking] | lacks[giving]) & 1;
    }
    tight_.resize(nTight);
}

void CorrectionLimiter::tighten()
{
    Array<Ways> next(tight_.size());
    forEach({0, static_cast<localIndex>(tight_.size())},
            [&, &sides = mesh_.shared<CellSides>(), corrections = correction_.data(),
             shares = shares_.data()](std::ptrdiff_t i)
            {
                const localIndex cell = tight_[i].cell;
                const Pair own = simd::load(shares + cell);
                Pair limited{};
                for (const CellSide& side : sides.internal(cell))
                {
                    limited += waysOf(side.sign() * corrections[side.face()]) *
                               simd::min(own, swapped(simd::load(shares + side.other())));
                }
                for (const CellSide& side : sides.boundary(cell))
                {
                    const Pair ways = waysOf(corrections[side.face()]);
                    limited += limited_[side.face() - mesh_.nInternalFaces()] != 0 ? ways * own : ways;
                }
                const Pair allowed =
                    sharesOf(simd::load(&tight_[i].room), simd::load(&tight_[i].wanted), limited);
                simd::store(&next[i], simd::min(own, allowed));
            });
    for (std::size_t i = 0; i < tight_.size(); ++i)
    {
        shares_[tight_[i].cell] = next[i];
    }
}

void CorrectionLimiter::exchange()
{
    mesh_.ghostPlan().begin(std::span<Ways>(shares_)).end();
}

void CorrectionLimiter::apply()
{
    scalar* const corrections = correction_.data();
    forFaces(mesh_, {0, mesh_.nInternalFaces()},
             [=, shares = shares_.data()](localIndex face, localIndex owner, localIndex neighbour)
             {
                 const int ofOwner = corrections[face] > 0 ? giving : taking;
                 corrections[face] *= simd::min(shares[owner][ofOwner], shares[neighbour][1 - ofOwner]);
             });
    for (localIndex face = mesh_.nInternalFaces(); face < mesh_.nFaces(); ++face)
    {
        const Ways& own = shares_[mesh_.owner()[face]];
        if (limited_[face - mesh_.nInternalFaces()] != 0)
        {
            corrections[face] *= own[corrections[face] > 0 ? giving : taking];
        }
    }
    const CellSides& sides = mesh_.shared<CellSides>();
    for (const localIndex cell : active_)
    {
        scalar outflow = 0;
        for (const CellSide& side : sides[cell])
        {
            outflow += side.sign() * corrections[side.face()];
        }
        predicted_[cell] -= outflow / inertia_[cell];
    }
}

} // namespace halocline::detail
