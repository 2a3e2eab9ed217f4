// How a matrix is handed to the linear solvers.

#include <fields/checks.hpp>
#include <finiteVolume/FvMatrix.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>

namespace halocline
{
namespace
{

std::string entryOf(const std::string& field, bool final)
{
    return final ? field + "Final" : field;
}

SolveResult worstOf(const FvSolution::Solve& solve)
{
    SolveResult worst;
    for (const auto& [name, component] : solve)
    {
        worst = {std::max(worst.initialResidual, component.initialResidual),
                 std::max(worst.finalResidual, component.finalResidual),
                 std::max(worst.nIterations, component.nIterations), worst.converged && component.converged};
    }
    return worst;
}

} // namespace

template<class T>
SolveResult FvMatrix<T>::solve()
{
    // The first solve makes the FvSolution, which communicates.
    const Activity activity("solve", psi_->name());
    return solve(psi_->mesh().template shared<FvSolution>().finalIteration());
}

template<class T>
SolveResult FvMatrix<T>::solve(bool final)
{
    return solveAs(entryOf(psi_->name(), final));
}

template<class T>
SolveResult FvMatrix<T>::solveWith(CellField<T> addedSource)
{
    const FvMesh& mesh = psi_->mesh();
    psi_->requireMeshOf(addedSource);
    checkValues(addedSource, "an equation");
    matchOf({}, "==", quantity_, addedSource.quantity());
    forEach({0, mesh.nCells()}, [own = coefficients_.source.data(), volumes = mesh.V().data(),
                                 added = addedSource.data()](std::ptrdiff_t cell)
            { added[cell] = own[cell] + volumes[cell] * added[cell]; });
    return solveFor(addedSource.values(), entryOf(psi_->name(), mesh.shared<FvSolution>().finalIteration()));
}

template<class T>
SolveResult FvMatrix<T>::solveFor(std::span<const T> source, const std::string& entry)
{
    const Activity activity("solve", psi_->name());
    const ScopedTimer timer("solve", psi_->name());
    const FvMesh& mesh = psi_->mesh();
    const Coefficients& c = coefficients_;
    std::vector<localIndex> extraRows;
    Array<T> extraDiag;
    extraRows.reserve(c.boundary.size());
    extraDiag.reserve(c.boundary.size());
    for (std::size_t i = 0; i < c.boundary.size(); ++i)
    {
        if (c.boundary[i].slope != zero<T>())
        {
            extraRows.push_back(mesh.owner()[mesh.nInternalFaces() + i]);
            extraDiag.push_back(c.boundary[i].slope);
        }
    }
    LinearSystem<T> system{};
    system.diag = std::span(c.diag).first(mesh.nCells());
    system.upper = c.upper;
    system.lower = c.lower;
    system.source = source.first(mesh.nCells());
    system.extraRows = extraRows;
    system.extraDiag = extraDiag;
    system.solved = {true, true, true};
    if (identity_ != 0)
    {
        const auto of = [](const auto& values) { return fingerprint(std::as_bytes(std::span(values))); };
        system.coefficientsId = of(std::array{identity_, of(system.diag), of(extraRows), of(extraDiag)});
    }

    Array<T> ghostFactors;
    Array<T> turnedSource;
    if constexpr (std::is_arithmetic_v<T>)
    {
        if (const std::span<const scalar> jumps = psi_->jumpOffsets(); !jumps.empty())
        {
            turnedSource.assign(source.begin(), source.end());
            for (std::size_t i = 0; i < jumps.size(); ++i)
            {
                if (const localIndex face = mesh.coupledFaces()[i].face; jumps[i] != 0)
                {
                    turnedSource[mesh.owner()[face]] -= c.upper[face] * jumps[i];
                }
            }
            system.source = std::span(turnedSource).first(mesh.nCells());
        }
    }
    else
    {
        system.solved = mesh.solvedDirections();
        if (!mesh.rotations().empty())
        {
            // What a rotation moves from one component to another is explicit.
            ghostFactors.assign(mesh.nGhosts(), T::Ones());
            Array<T> moved(mesh.nGhosts(), T::Zero());
            for (const auto& [ghost, rotation] : mesh.rotations())
            {
                const T& turned = (*psi_)[ghost];
                const T& factors = ghostFactors[ghost - mesh.nCells()] = powerByRank<T>(rotation.diagonal());
                moved[ghost - mesh.nCells()] =
                    turned - factors.cwiseProduct(transformed<T>(rotation.transpose(), turned));
            }
            turnedSource.assign(source.begin(), source.end());
            for (const CoupledFace& coupled : mesh.coupledFaces())
            {
                if (mesh.ownsFace(coupled.face))
                {
                    turnedSource[mesh.owner()[coupled.face]] -=
                        c.upper[coupled.face] * moved[coupled.ghost - mesh.nCells()];
                }
            }
            system.source = std::span(turnedSource).first(mesh.nCells());
            system.ghostFactors = ghostFactors;
        }
    }
    FvSolution& solution = mesh.shared<FvSolution>();
    solution.solve(system, *psi_, entry);
    psi_->correctBoundaryConditions();
    const SolveResult result = worstOf(solution.solves().at(psi_->name()).back());
    if (result.nIterations > 0)
    {
        detail::forgetGradients(*psi_);
    }
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template SolveResult FvMatrix<T>::solve();                                                               \
    template SolveResult FvMatrix<T>::solve(bool);                                                           \
    template SolveResult FvMatrix<T>::solveFor(std::span<const T>, const std::string&);                      \
    template SolveResult FvMatrix<T>::solveWith(CellField<T>);
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
