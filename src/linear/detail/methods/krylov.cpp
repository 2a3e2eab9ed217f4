#include <linear/detail/methods/methods.hpp>

#include <linear/detail/methods/Progress.hpp>

namespace halocline::linear
{

using Lease = WorkVectors::Lease;

Outcome conjugateGradients(const IterationContext& context, Unknown& unknown, Patience patience,
                           const std::function<float*(const float*)>& precondition)
{
    const localIndex n = context.matrix.pattern->nPaddedRows();
    Tally& tally = context.tally;
    const Lease work(context.work, 2);
    float* const q = work[0];
    float* const w = work[1];
    Array<double> p(n);

    Progress progress =
        patience == Patience::little ? Progress(context, unknown, 20, 0.2) : Progress(context, unknown, 50);
    double pq = 0;
    double magnitude = 0;
    while (progress.running())
    {
        // q = Ap follows from Az, so that the direction and the step need one reduction between them.
        float* z = precondition(unknown.r);
        multiplyAndDot(context.matrix, unknown.own.rowSum, z, unknown.r, pq == 0 ? z : q, w, tally.next(4));
        const Tally::Totals dots = tally.reduce();
        const double zw = dots[0];
        const double zq = dots[3];

        // Where the new direction is lost in the old one, it starts afresh.
        const double beta = pq != 0 && std::abs(zq * zq / pq) < 0.99 * std::abs(zw) ? -zq / pq : 0;
        pq = zw + beta * zq;
        const auto alpha = static_cast<float>(dots[1] / pq);
        if (!std::isfinite(alpha))
        {
            return Outcome::gaveUp;
        }
        magnitude = dots[2] + std::abs(beta) * magnitude;
        unknown.doubt += floatRounding * std::abs(alpha) * magnitude * unknown.unit;
        turnAndAdvance(n, {z, w, beta, p.data(), q}, alpha, unknown.unit, unknown.x, unknown.r, tally.next());
        if (progress.skipsMeasurement())
        {
            tally.discard();
            continue;
        }
        progress.record(tally.reduce()[0]);
    }
    return progress.outcome();
}

Outcome biCgStab(const IterationContext& context, Unknowns unknowns, const Preconditioner& precondition)
{
    const localIndex n = context.matrix.pattern->nPaddedRows();
    const std::size_t count = unknowns.size();
    Tally& tally = context.tally;
    const MemberList components(unknowns, &Unknown::own);
    const MemberList residuals(unknowns, &Unknown::r);
    const Vectors r = residuals;
    const Lease shadow(context.work, count);
    const Lease p(context.work, count);
    const Lease v(context.work, count);
    const Lease y(context.work, count);
    const Lease t(context.work, count);

    JointProgress progress(context, unknowns, 100);
    std::array<double, 3> rho{};
    std::array<float, 3> alpha{};
    std::array<float, 3> omega{};
    const auto step = [&](std::size_t c, float length, const float* product)
    {
        // After a breakdown a step of zero leaves x as it is, and the next iteration gives up.
        length = std::isfinite(length) ? length : 0;
        advance(n, length * unknowns[c]->unit, y[c], unknowns[c]->x, length, product, r[c], tally.next());
    };

    for (std::size_t c = 0; c < count; ++c)
    {
        unknowns[c]->doubt = std::numeric_limits<double>::infinity();
        std::copy_n(r[c], n, shadow[c]);
        std::copy_n(r[c], n, p[c]);
        dot(n, r[c], r[c], tally.next());
    }
    std::copy_n(tally.reduce().begin(), count, rho.begin());

    while (progress.running())
    {
        precondition(p, y);
        multiply(context.matrix, components, y, v);
        progress.forRunning([&](std::size_t c, std::size_t) { dot(n, shadow[c], v[c], tally.next()); });
        Tally::Totals sums = tally.reduce();
        progress.forRunning(
            [&](std::size_t c, std::size_t k)
            {
                alpha[c] = static_cast<float>(rho[c] / sums[k]);
                step(c, alpha[c], v[c]);
            });
        sums = tally.reduce();
        progress.forRunning(
            [&](std::size_t c, std::size_t k)
            {
                if (progress[c].isEnough(sums[k]))
                {
                    progress[c].record(sums[k]);
                }
            });
        if (!progress.running())
        {
            break;
        }

        precondition(r, y);
        multiply(context.matrix, components, y, t);
        progress.forRunning(
            [&](std::size_t c, std::size_t)
            {
                dot(n, t[c], r[c], tally.next());
                dot(n, t[c], t[c], tally.next());
            });
        sums = tally.reduce();
        progress.forRunning(
            [&](std::size_t c, std::size_t k)
            {
                omega[c] = static_cast<float>(sums[2 * k] / sums[2 * k + 1]);
                step(c, omega[c], t[c]);
                dot(n, shadow[c], r[c], tally.next());
            });
        sums = tally.reduce();
        progress.forRunning(
            [&](std::size_t c, std::size_t k)
            {
                progress[c].record(sums[2 * k]);
                const auto beta = static_cast<float>(sums[2 * k + 1] / rho[c] * alpha[c] / omega[c]);
                rho[c] = sums[2 * k + 1];
                if (!std::isfinite(beta) || beta == 0)
                {
                    progress[c].fail();
                }
                if (progress[c].running())
                {
                    updateDirection(n, r[c], beta, omega[c], v[c], p[c]);
                }
            });
    }
    return progress.outcome();
}

} // namespace halocline::linear
