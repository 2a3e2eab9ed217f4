#pragma once

#include <fields/Field.hpp>
#include <linear/LinearSolver.hpp>

#include <map>
#include <optional>

namespace halocline
{

/// system/fvSolution, the linear solvers that it names, and how they fared in the present step.
/// Reach it as `mesh.shared<FvSolution>()`.
class FvSolution
{
public:
    struct Component
    {
        /// As in the log: "p", "Ux".
        std::string name;
        SolverPerformance performance;
    };

    /// The solved components of one solve.
    using Solve = std::vector<Component>;

    /// Collective.
    explicit FvSolution(const FvMesh& mesh);

    const Dictionary& settings() const { return file_; }

    /// Collective. Solves and logs; throws if the solution diverges. `final` selects the `Final` entry.
    template<class T>
    void solve(const LinearSystem<T>& system, CellField<T>& psi, bool final);

    /// The solves of this step, by field.
    const std::map<std::string, std::vector<Solve>>& solves() const { return solves_; }
    void forgetSolves() { solves_.clear(); }

    /// Whether this is the last outer corrector, on which the `Final` settings hold.
    bool finalIteration() const { return finalIteration_; }
    void setFinalIteration(bool final) { finalIteration_ = final; }

    std::optional<scalar> equationRelaxation(const std::string& field) const
    {
        return relaxation("equations", field);
    }
    std::optional<scalar> fieldRelaxation(const std::string& field) const
    {
        return relaxation("fields", field);
    }

private:
    std::optional<scalar> relaxation(const std::string& kind, const std::string& field) const;
    void record(const std::string& field, Solve solve);

    const FvMesh& mesh_;
    Dictionary file_;
    LinearSolvers solvers_;
    std::map<std::string, std::vector<Solve>> solves_;
    bool finalIteration_ = false;
};

/// The largest initial residual among a solve's components.
scalar initialResidual(const FvSolution::Solve& solve);

} // namespace halocline
