#include <linear/detail/Solver.hpp>

#include <cmath>

namespace halocline::linear
{
namespace
{

/// How far a residual can fall in single precision before it has to be taken afresh.
constexpr double floatReach = 2e-6;

bool isDone(const Unknown& unknown, const Controls& controls)
{
    return !std::isfinite(unknown.norm) || unknown.norm == 0 ||
           (controls.capsIterations() && unknown.nIterations >= controls.maxIter) ||
           (unknown.norm < unknown.target && unknown.nIterations >= controls.minIter);
}

bool isAtRounding(const Unknown& unknown)
{
    return unknown.norm < 4 * unknown.noise;
}

/// Whether the method's own residual shows beyond doubt that the solve is done.
bool isProven(const Unknown& unknown, const Controls& controls)
{
    // Sweeps measure their residual afresh. Its rounding is then independent of it, so that a fifth of it
    // changes the logged figure by about 2 %.
    const double tolerated = unknown.pending ? 0.2 : 0.03;
    const double doubt = unknown.doubt + unknown.noise;
    return std::is_same_v<scalar, double> && doubt < tolerated * unknown.estimate &&
           unknown.estimate + doubt < unknown.target && unknown.nIterations >= controls.minIter;
}

} // namespace

Solver::Solver(const MatrixGraph& graph)
    : matrix_(graph),
      tally_(graph.comm, graph.reproducible),
      equation_(matrix_, tally_),
      work_(matrix_.pattern().nColumns()),
      geometric_(graph.reproducible && returnReduce(graph.faceWeights.size() == graph.owner.size(),
                                                    andOp<bool>(), UPstream::msgType(), graph.comm))
{
}

std::string Solver::nameOf(Method method) const
{
    constexpr std::array names{"multigridCG",           "cautiousMultigridCG", "symGaussSeidel",
                               "multigridBiCGStab",     "DILUBiCGStab",        "doubleDILUBiCGStab",
                               "doubleDiagonalBiCGStab"};
    return method == Method::sweeps && graph().reproducible ? "Jacobi" : names[static_cast<int>(method)];
}

std::vector<Solver::Method> Solver::methodsFor(const Controls& controls) const
{
    using enum Method;
    if (equation_.symmetric() && equation_.system().stride == 1)
    {
        return {multigridCG, cautiousMultigridCG, diluInDouble, diagonalInDouble};
    }
    if (equation_.symmetric() || controls.namesMultigrid)
    {
        return {sweeps, multigridBiCGStab, diluBiCGStab, diluInDouble, diagonalInDouble};
    }
    return {sweeps, diluBiCGStab, diluInDouble, diagonalInDouble};
}

std::array<SolverPerformance, 3> Solver::solve(const std::string& field, const SystemView& system,
                                               std::array<bool, 3> solved, const Controls& controls)
{
    if (solved == std::array<bool, 3>{})
    {
        return {};
    }
    const FlushSubnormals flush;
    History& history = histories_[field];
    auto results = solveComponents(history, system, solved, controls);

    // Between solves the caller's temporary fields can use this memory, unless the matrix should come again.
    if (!history.expectsRepeat())
    {
        matrix_.dropValues();
        valuesOwner_ = nullptr;
    }
    rescue_ = {};
    work_.shrink();
    solutions_ = {};
    return results;
}

std::array<SolverPerformance, 3> Solver::solveComponents(History& history, const SystemView& system,
                                                         std::array<bool, 3> solved, const Controls& controls)
{
    const auto count = static_cast<std::size_t>(std::count(solved.begin(), solved.end(), true));
    const WorkVectors::Lease residuals(work_, count);
    const WorkVectors::Lease rowSums(work_, count);
    std::array<Unknown, 3> storage;
    std::vector<Unknown*> all;
    for (int index = 0; index < 3; ++index)
    {
        if (solved[index])
        {
            const std::size_t c = all.size();
            solutions_[c].resize(matrix_.pattern().nColumns());
            storage[index] = {
                .index = index, .x = solutions_[c].data(), .r = residuals[c], .own = {rowSums[c], {}}};
            all.push_back(&storage[index]);
        }
    }

    const std::uint64_t id = system.coefficientsId;
    equation_.load(system, all, std::exchange(history.coefficientsId, id) == id && id != 0);
    if (equation_.unchanged())
    {
        ++history.nRepeats;
    }
    else
    {
        ++history.edition;
        history.nEarlierRepeats = std::exchange(history.nRepeats, 0);
    }

    const std::vector<Method> methods = methodsFor(controls);
    const std::size_t nSwept = methods.front() == Method::sweeps ? count : 0;
    const WorkVectors::Lease corrections(work_, nSwept);
    const WorkVectors::Lease spares(work_, graph().reproducible ? nSwept : 0);
    for (std::size_t c = 0; c < nSwept; ++c)
    {
        all[c]->correction = corrections[c];
        all[c]->spare = spares[c];
    }
    matrix_.allocateValues();
    equation_.begin(all, std::exchange(valuesOwner_, &history) != &history || !equation_.unchanged(),
                    history.expectsRepeat());

    std::array<SolverPerformance, 3> results;
    for (Unknown* unknown : all)
    {
        unknown->target = std::max(controls.tolerance * unknown->normFactor, controls.relTol * unknown->norm);
        results[unknown->index].method = nameOf(methods.front());
        results[unknown->index].initialResidual = static_cast<scalar>(unknown->norm / unknown->normFactor);
    }

    std::vector<Unknown*> open = all;
    std::erase_if(open, [&](const Unknown* unknown) { return isDone(*unknown, controls); });
    for (auto method = methods.begin(); method != methods.end() && !open.empty(); ++method)
    {
        for (const Unknown* unknown : open)
        {
            results[unknown->index].method = nameOf(*method);
        }
        refine(*method, history, open, controls);
    }

    for (const Unknown* unknown : all)
    {
        SolverPerformance& result = results[unknown->index];
        result.finalResidual = static_cast<scalar>(unknown->norm / unknown->normFactor);
        result.nIterations = unknown->nIterations;
        result.converged = unknown->norm < unknown->target || unknown->norm == 0 || isAtRounding(*unknown);
        result.cutShort =
            !result.converged && controls.capsIterations() && unknown->nIterations >= controls.maxIter;
    }
    return results;
}

void Solver::refine(Method method, History& history, std::vector<Unknown*>& unknowns,
                    const Controls& controls)
{
    prepare(method, history, unknowns);
    Projection* projection = method == Method::multigridCG && !graph().reproducible
                                 ? &history.projections[controls.relTol]
                                 : nullptr;

    // What a loose solve leaves of a recalled start would return in the next, and unsettle an outer
    // iteration.
    Recall* recall = method == Method::sweeps && controls.relTol == 0 ? &history.recall : nullptr;

    // A limit that is only a safety net holds for each method anew, so that the last has its full chance.
    const auto mostIterations = [&]
    { return std::ranges::max(unknowns, {}, &Unknown::nIterations)->nIterations; };
    const int spent = controls.capsIterations() ? 0 : mostIterations();
    const int limit = spent + std::min(controls.maxIter, std::numeric_limits<int>::max() - spent);
    const IterationContext context{matrix_.matrix(), tally_, work_, controls.minIter, limit};

    for (bool headway = true; headway && !unknowns.empty() && mostIterations() < limit;)
    {
        equation_.rescaleResiduals(unknowns);
        std::array<Unknown, 3> before;
        for (Unknown* unknown : unknowns)
        {
            // Jacobi sweeps leave a smoother error than Gauss-Seidel's at the same residual, which slows
            // SIMPLE.
            const bool isRelative = unknown->target > controls.tolerance * unknown->normFactor;
            const double margin =
                method == Method::sweeps && isRelative && graph().reproducible ? 0.35 : 0.96;
            unknown->goal = std::max({margin * unknown->target, floatReach * unknown->norm,
                                      std::min(0.05 * unknown->noise, 0.25 * unknown->norm)});
            unknown->doubt = floatRounding * unknown->norm;
            before[unknown->index] = *unknown;
        }
        if (projection != nullptr)
        {
            history.seesaw.foresee(projection->apply(context, *unknowns.front()), controls.relTol,
                                   *unknowns.front());
        }
        const Outcome outcome = iterate(method, history, unknowns, context, std::exchange(recall, nullptr));
        if (outcome == Outcome::declined)
        {
            return;
        }
        if (projection != nullptr)
        {
            history.seesaw.damp(matrix_.pattern().nRows(), *unknowns.front(), equation_.system().x);
            projection->remember(matrix_.pattern(), *unknowns.front(), equation_.system().x);
        }
        projection = nullptr;
        headway = judge(method, outcome, unknowns, before, controls);
    }
}

bool Solver::judge(Method method, Outcome outcome, std::vector<Unknown*>& unknowns,
                   const std::array<Unknown, 3>& before, const Controls& controls)
{
    bool headway = outcome == Outcome::finished;
    if (headway &&
        std::ranges::all_of(unknowns, [&](const Unknown* unknown) { return isProven(*unknown, controls); }))
    {
        equation_.store(unknowns);
        for (Unknown* unknown : std::exchange(unknowns, {}))
        {
            unknown->norm = unknown->estimate;
        }
        return false;
    }

    equation_.updateResiduals(unknowns);
    std::vector<Unknown*> kept;
    std::vector<Unknown*> open;
    for (Unknown* unknown : unknowns)
    {
        const Unknown& earlier = before[unknown->index];
        const bool stalled = !(unknown->norm < std::max(0.5 * earlier.norm, unknown->target));
        const bool atNoise =
            stalled && isAtRounding(*unknown) && unknown->norm < 4 * std::max(earlier.norm, earlier.noise);

        // Conjugate gradients lower the error even where the residual rises. Any other step for the worse is
        // taken back.
        const bool trusted = method <= Method::cautiousMultigridCG && outcome == Outcome::finished &&
                             std::isfinite(unknown->norm);
        if (trusted || atNoise || unknown->norm <= std::max(earlier.norm, unknown->target))
        {
            kept.push_back(unknown);
        }
        else
        {
            equation_.restore(*unknown);
            unknown->norm = earlier.norm;
            unknown->nIterations = controls.capsIterations() && method != Method::diagonalInDouble
                                       ? earlier.nIterations
                                       : unknown->nIterations;
            equation_.updateResiduals({&unknown, 1});
        }
        if (!atNoise && !isDone(*unknown, controls))
        {
            open.push_back(unknown);
            headway = headway && (!stalled || unknown->goal > 0.25 * earlier.norm) &&
                      unknown->norm < std::max(earlier.norm, unknown->target);
        }
    }
    equation_.store(kept);
    unknowns = std::move(open);
    return headway;
}

Hierarchy& Solver::hierarchyFor(Method method, History& history)
{
    return geometric_ && method == Method::cautiousMultigridCG ? rescue_ : history.hierarchy;
}

void Solver::prepare(Method method, History& history, Unknowns unknowns)
{
    if (method <= Method::cautiousMultigridCG || method == Method::multigridBiCGStab)
    {
        using enum Multigrid::Cycle;
        using enum Hierarchy::Aggregation;
        const Multigrid::Cycle kind = method == Method::multigridCG ? evenedOut
                                      : equation_.symmetric()       ? symmetric
                                                                    : asymmetric;

        // A reproducible run must not depend on earlier solves, which a restart has not seen.
        const Hierarchy::Aggregation aggregation = method == Method::cautiousMultigridCG ? fresh
                                                   : geometric_                          ? geometric
                                                   : graph().reproducible                ? fresh
                                                                                         : adaptive;
        work_.shrink();
        const Unknown& first = *unknowns.front();
        hierarchyFor(method, history)
            .prepare(matrix_, equation_, first.own.rowSum, {kind, first.index, history.edition}, aggregation);
    }
    else if (method == Method::diluBiCGStab)
    {
        if (!dilu_)
        {
            dilu_.emplace(matrix_);
        }
        dilu_->factorise(equation_, matrix_.matrix().values, unknowns);
    }
}

Outcome Solver::iterate(Method method, History& history, Unknowns unknowns, const IterationContext& context,
                        Recall* recall)
{
    const auto cycle = [&](const float* r) { return hierarchyFor(method, history).apply(r); };
    const auto cycles = [&](Vectors r, Vectors z)
    {
        for (std::size_t c = 0; c < r.size(); ++c)
        {
            std::copy_n(cycle(r[c]), matrix_.pattern().nPaddedRows(), z[c]);
        }
    };
    switch (method)
    {
    case Method::multigridCG:
        return conjugateGradients(context, *unknowns.front(), Patience::little, cycle);
    case Method::cautiousMultigridCG:
        return conjugateGradients(context, *unknowns.front(), Patience::much, cycle);
    case Method::sweeps:
        return sweeps(context, unknowns, graph().reproducible ? nullptr : &history.sweeps, recall);
    case Method::multigridBiCGStab:
        return biCgStab(context, unknowns, cycles);
    case Method::diluBiCGStab:
        return biCgStab(context, unknowns, [&](Vectors r, Vectors z) { dilu_->apply(unknowns, r, z); });
    default:
        break;
    }
    const auto kind =
        method == Method::diluInDouble ? DoublePreconditioner::dilu : DoublePreconditioner::diagonal;
    for (Unknown* unknown : unknowns)
    {
        // A breakdown is cured by starting again, which the next round does if this one has made headway.
        biCgStabInDouble(context, matrix_, equation_, *unknown, kind);
    }
    return Outcome::finished;
}

} // namespace halocline::linear
