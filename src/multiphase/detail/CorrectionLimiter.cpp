#include <multiphase/detail/CorrectionLimiter.hpp>

namespace halocline::detail
{
namespace
{

constexpr std::size_t taking = 0;
constexpr std::size_t giving = 1;

/// A cell allows no correction if all of them together would change it by less than this.
constexpr scalar negligibleChange = std::numeric_limits<scalar>::epsilon() / 100;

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

// What leaves makes room for what enters, and the reverse.
inline CorrectionLimiter::Shares CorrectionLimiter::sharesOf(const Tight& cell, scalar limitedIn,
                                                             scalar limitedOut)
{
    const auto share = [](scalar room, scalar wanted)
    {
        // Without a branch, which would often be mispredicted.
        const scalar part = simd::max(room, 0) / simd::max(wanted, std::numeric_limits<scalar>::min());
        return simd::max(simd::min(part, 1), static_cast<scalar>(room >= wanted));
    };
    return {share(cell.gain + limitedOut, cell.incoming), share(cell.loss + limitedIn, cell.outgoing)};
}

void CorrectionLimiter::survey()
{
    const CellSides& sides = mesh_.shared<CellSides>();
    const scalar* const corrections = correction_.data();
    const scalar* const values = psi_.data();
    const scalar extraOnBoundary =
        std::max<scalar>(controls_.boundaryExtremaCoeff - controls_.extremaCoeff, 0);
    tight_.reserve(mesh_.nCells());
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

        Tight found{cell, 0, 0, 0, 0};
        scalar highest = 0;
        scalar lowest = 1;
        const auto count = [&](const CellSide& side)
        {
            const scalar out = side.sign() * corrections[side.face()];
            found.outgoing += simd::max(out, 0);
            found.incoming -= simd::min(out, 0);
        };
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
        if (found.incoming + found.outgoing <= negligible)
        {
            continue;
        }
        active_.push_back(cell);
        highest = simd::min(highest + controls_.extremaCoeff, 1);
        lowest = simd::max(lowest - controls_.extremaCoeff, 0);
        highest = simd::min(simd::lerp(controls_.smoothLimiter, values[cell], highest), 1);
        lowest = simd::max(simd::lerp(controls_.smoothLimiter, values[cell], lowest), 0);
        found.gain = inertia_[cell] * (highest - predicted_[cell]);
        found.loss = inertia_[cell] * (predicted_[cell] - lowest);

        shares_[cell] = sharesOf(found, found.incoming, found.outgoing);
        if (found.gain < found.incoming || found.loss < found.outgoing)
        {
            tight_.push_back(found);
        }
    }
}

void CorrectionLimiter::tighten()
{
    Array<Shares> next(tight_.size());
    forEach({0, static_cast<localIndex>(tight_.size())},
            [&, &sides = mesh_.shared<CellSides>(), corrections = correction_.data(),
             shares = shares_.data()](std::ptrdiff_t i)
            {
                const localIndex cell = tight_[i].cell;
                const Shares own = shares[cell];
                scalar limitedIn = 0;
                scalar limitedOut = 0;
                for (const CellSide& side : sides.internal(cell))
                {
                    const scalar out = side.sign() * corrections[side.face()];
                    const Shares& other = shares[side.other()];
                    limitedOut += simd::max(out, 0) * simd::min(own[giving], other[taking]);
                    limitedIn -= simd::min(out, 0) * simd::min(own[taking], other[giving]);
                }
                for (const CellSide& side : sides.boundary(cell))
                {
                    const bool limited = limited_[side.face() - mesh_.nInternalFaces()] != 0;
                    limitedOut += simd::max(corrections[side.face()], 0) * (limited ? own[giving] : 1);
                    limitedIn -= simd::min(corrections[side.face()], 0) * (limited ? own[taking] : 1);
                }
                const Shares allowed = sharesOf(tight_[i], limitedIn, limitedOut);
                next[i] = {simd::min(own[taking], allowed[taking]), simd::min(own[giving], allowed[giving])};
            });
    for (std::size_t i = 0; i < tight_.size(); ++i)
    {
        shares_[tight_[i].cell] = next[i];
    }
}

void CorrectionLimiter::exchange()
{
    mesh_.ghostPlan().begin(std::span<Shares>(shares_)).end();
}

void CorrectionLimiter::apply()
{
    scalar* const corrections = correction_.data();
    forFaces(mesh_, {0, mesh_.nInternalFaces()},
             [=, shares = shares_.data()](localIndex face, localIndex owner, localIndex neighbour)
             {
                 const std::size_t ofOwner = corrections[face] > 0 ? giving : taking;
                 corrections[face] *= simd::min(shares[owner][ofOwner], shares[neighbour][1 - ofOwner]);
             });
    for (localIndex face = mesh_.nInternalFaces(); face < mesh_.nFaces(); ++face)
    {
        const Shares& own = shares_[mesh_.owner()[face]];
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
