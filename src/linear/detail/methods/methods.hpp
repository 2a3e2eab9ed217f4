#pragma once

#include <linear/detail/methods/Recall.hpp>

#include <functional>

// Each method corrects x until its own residual has met the unknown's goal, adds to nIterations, and sets
// estimate and doubt. All are collective.
namespace halocline::linear
{

/// z = M^-1 r for each unknown.
using Preconditioner = std::function<void(Vectors r, Vectors z)>;

/// Whether a method that is merely slow hands over.
enum class Patience
{
    little,
    much
};

/// Flexible conjugate gradients (Notay 2000), with two reductions an iteration (Chronopoulos and Gear 1989).
/// `precondition(r)` gives z in a vector of its own, with room for ghosts.
Outcome conjugateGradients(const IterationContext& context, Unknown& unknown, Patience patience,
                           const std::function<float*(const float*)>& precondition);

/// BiCGStab (van der Vorst 1992), preconditioned on the right, with the unknowns in step.
Outcome biCgStab(const IterationContext& context, Unknowns unknowns, const Preconditioner& precondition);

/// The directions of successive Gauss-Seidel sweeps. One along the flow does far more than one against it.
struct SweepOrder
{
    bool startsForward = true;
    bool alternates = true;

    /// Whether consecutive rows that are neighbours are taken one after another.
    bool byLines = true;
};

/// What sweeps have learnt in a field's earlier solves.
struct SweepHistory
{
    SweepOrder order{};

    /// The factor by which a sweep has lately lowered the residual, or 0.
    double rate = 0;
    std::uint64_t nSolves = 0;

    /// How many more solves to decline at once.
    int pause = 0;
    bool needsLines = false;
};

/// Sweeps of the unknowns' corrections, which they leave pending, for as long as they promise to be the
/// quickest way. With a history they are Gauss-Seidel's, of which two count as an iteration.
/// Without one they are Jacobi's, of which four do, and which do not depend on the partition.
/// `recall` may be null, and is not used without a history.
Outcome sweeps(const IterationContext& context, Unknowns unknowns, SweepHistory* history, Recall* recall);

enum class DoublePreconditioner
{
    dilu,
    diagonal
};

/// BiCGStab(2) (Sleijpen and Fokkema 1993), wholly in double precision. It holds the polynomials of CG and
/// BiCG, and copes with the complex eigenvalues of central differences. Two products count as an iteration.
/// It returns early at a breakdown.
void biCgStabInDouble(const IterationContext& context, const FaceMatrix& matrix, const Equation& equation,
                      Unknown& unknown, DoublePreconditioner preconditioner);

} // namespace halocline::linear
