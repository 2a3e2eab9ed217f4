#pragma once

#include <linear/detail/Controls.hpp>
#include <linear/detail/methods/Dilu.hpp>
#include <linear/detail/methods/Projection.hpp>
#include <linear/detail/methods/Seesaw.hpp>
#include <linear/detail/methods/methods.hpp>
#include <linear/detail/multigrid/Hierarchy.hpp>

#include <map>
#include <optional>

namespace halocline::linear
{

/// Iterative refinement (Carson and Higham 2018): a method finds a correction in single precision, and
/// the residual is then taken afresh in double if rounding leaves it in doubt. A method that fails hands over
/// to a sturdier one.
class Solver
{
public:
    explicit Solver(const MatrixGraph& graph);

    /// The result is indexed by component. Collective.
    std::array<SolverPerformance, 3> solve(const std::string& field, const SystemView& system,
                                           std::array<bool, 3> solved, const Controls& controls);

    const MatrixGraph& graph() const { return matrix_.faces(); }

private:
    enum class Method
    {
        multigridCG,
        cautiousMultigridCG,
        sweeps,
        multigridBiCGStab,
        diluBiCGStab,
        diluInDouble,
        diagonalInDouble
    };

    /// What is kept from one solve of a field to the next.
    struct History
    {
        std::uint64_t coefficientsId = 0;
        std::uint64_t edition = 0;

        /// How often the present coefficients have come again, and how often those before them did.
        std::uint64_t nRepeats = 0;
        std::uint64_t nEarlierRepeats = 0;

        bool expectsRepeat() const { return nRepeats != nEarlierRepeats; }

        Hierarchy hierarchy;
        SweepHistory sweeps;

        /// By relTol, which tells a final corrector from the others.
        std::map<double, Projection> projections;
        Seesaw seesaw;

        /// For the solves without a relTol.
        Recall recall;
    };

    std::array<SolverPerformance, 3> solveComponents(History& history, const SystemView& system,
                                                     std::array<bool, 3> solved, const Controls& controls);

    std::string nameOf(Method method) const;
    std::vector<Method> methodsFor(const Controls& controls) const;

    /// Runs one method for as long as it makes headway, and removes the unknowns that are done.
    void refine(Method method, History& history, std::vector<Unknown*>& unknowns, const Controls& controls);

    /// Takes the residuals after a round, keeps or undoes its steps, and removes the unknowns that are done.
    /// Returns whether another round of the method would pay.
    bool judge(Method method, Outcome outcome, std::vector<Unknown*>& unknowns,
               const std::array<Unknown, 3>& before, const Controls& controls);

    void prepare(Method method, History& history, Unknowns unknowns);
    Outcome iterate(Method method, History& history, Unknowns unknowns, const IterationContext& context,
                    Recall* recall);
    Hierarchy& hierarchyFor(Method method, History& history);

    FaceMatrix matrix_;
    Tally tally_;
    Equation equation_;
    WorkVectors work_;
    std::array<Array<double>, 3> solutions_;

    /// Whether aggregates come from the face weights.
    bool geometric_;
    std::optional<Dilu<float>> dilu_;
    std::map<std::string, History> histories_;

    /// In a reproducible run, coarsened from a matrix that the geometric aggregates do not suit.
    Hierarchy rescue_;

    /// The field whose coefficients are still in the matrix, if any.
    const History* valuesOwner_ = nullptr;
};

} // namespace halocline::linear
