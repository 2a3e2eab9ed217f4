#include <finiteVolume/FvMatrix.hpp>

#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/detail/faceLoops.hpp>

namespace halocline
{
namespace
{

template<class T>
Eigen::Map<const Eigen::Array<scalar, nComponents<T>, 1>> componentsIn(const T& value)
{
    return Eigen::Map<const Eigen::Array<scalar, nComponents<T>, 1>>(reinterpret_cast<const scalar*>(&value));
}

/// Calls `visit(owner, rule)` for each boundary face.
template<class Rules, class Visit>
void forBoundary(const FvMesh& mesh, Rules& rules, Visit visit)
{
    const auto owners = mesh.owner().subspan(mesh.nInternalFaces());
    for (std::size_t face = 0; face < owners.size(); ++face)
    {
        visit(owners[face], rules[face]);
    }
}

/// Divides the owned cells by their volumes, times `factor`, and fills the other slots.
template<class T>
CellField<T> perVolume(CellField<T> field, const T& factor)
{
    const auto volumes = field.mesh().V();
    for (std::size_t cell = 0; cell < volumes.size(); ++cell)
    {
        field[cell] = cmptMultiply(field[cell], factor) * (1 / volumes[cell]);
    }
    extrapolate(field);
    return field;
}

} // namespace

template<class T>
Terms<T>& Terms<T>::append(Terms&& other, scalar sign)
{
    if (other.psi_ != psi_)
    {
        throw Error("one equation has implicit terms for both {} and {}", psi_->name(), other.psi_->name());
    }
    for (auto& [itsSign, adder] : other.terms_)
    {
        terms_.emplace_back(sign * itsSign, std::move(adder));
    }
    return *this;
}

template<class T>
Terms<T>& Terms<T>::append(const CellField<T>& field, scalar sign)
{
    terms_.emplace_back(sign,
                        [&field](FvMatrix<T>& matrix, scalar finalSign)
                        {
                            const auto volumes = field.mesh().V();
                            Array<T>& source = matrix.coefficients().source;
                            for (std::size_t cell = 0; cell < volumes.size(); ++cell)
                            {
                                source[cell] -= finalSign * volumes[cell] * field[cell];
                            }
                        });
    return *this;
}

template<class T>
Terms<T>& Terms<T>::negate()
{
    for (auto& term : terms_)
    {
        term.first = -term.first;
    }
    return *this;
}

template<class T>
FvMatrix<T>::FvMatrix(Terms<T>&& terms) : psi_(terms.psi_)
{
    const FvMesh& mesh = psi_->mesh();
    for (const auto& condition : psi_->conditions())
    {
        if (condition->settings().template get<std::string>("type") == "calculated")
        {
            throw condition->settings().error("type",
                                              fmt::format("{} is solved for, so patch '{}' needs a condition "
                                                          "other than 'calculated'",
                                                          psi_->name(), condition->patch().name));
        }
    }
    psi_->updateConditions();
    coefficients_.diag.assign(mesh.nCells() + mesh.nGhosts(), 0);
    coefficients_.source.assign(mesh.nCells() + mesh.nGhosts(), zero<T>());
    coefficients_.boundary.assign(mesh.nFaces() - mesh.nInternalFaces(), {zero<T>(), zero<T>()});
    add(std::move(terms));
    coefficients_.upper.resize(mesh.nInternalFaces(), 0);
}

template<class T>
void FvMatrix<T>::add(Terms<T>&& terms, scalar sign)
{
    if (terms.psi_ != psi_)
    {
        throw Error("a term for {} cannot join the equation for {}", terms.psi_->name(), psi_->name());
    }
    for (const auto& [itsSign, adder] : terms.terms_)
    {
        adder(*this, sign * itsSign);
    }
}

template<class T>
const Array<scalar>& FvMatrix<T>::lower() const
{
    return coefficients_.lower.empty() ? coefficients_.upper : coefficients_.lower;
}

template<class T>
void FvMatrix<T>::relax()
{
    const FvMesh& mesh = psi_->mesh();
    const std::optional<scalar> factor = mesh.shared<FvSolution>().equationRelaxation(psi_->name());
    if (!factor || *factor <= 0)
    {
        return;
    }
    Coefficients& c = coefficients_;
    const Array<scalar>& below = lower();
    Array<scalar> offDiagonal(c.diag.size(), 0);
    detail::forFaces(mesh, mesh.nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         offDiagonal[owner] += std::abs(c.upper[face]);
                         offDiagonal[neighbour] += std::abs(below[face]);
                     });

    // The diagonal is made dominant for every component, and then raised.
    Array<scalar> relaxed = c.diag;
    forBoundary(mesh, c.boundary, [&](localIndex cell, const FaceRule<T>& rule)
                { relaxed[cell] += componentsIn(rule.slope).abs().maxCoeff(); });
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        relaxed[cell] = std::max(std::abs(relaxed[cell]), offDiagonal[cell]) / *factor;
    }
    forBoundary(mesh, c.boundary, [&](localIndex cell, const FaceRule<T>& rule)
                { relaxed[cell] -= componentsIn(rule.slope).minCoeff(); });
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        c.source[cell] += (relaxed[cell] - c.diag[cell]) * (*psi_)[cell];
    }
    c.diag.swap(relaxed);
}

template<class T>
void FvMatrix<T>::fixValues(const CellField<scalar>& fixed)
{
    const FvMesh& mesh = psi_->mesh();
    const VolField<T>& psi = *psi_;
    Coefficients& c = coefficients_;
    Array<scalar>& below = c.lower.empty() ? c.upper : c.lower;
    detail::forFaces(mesh, mesh.nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         if (fixed[owner] != 0 || fixed[neighbour] != 0)
                         {
                             c.source[owner] -= c.upper[face] * psi[neighbour];
                             c.source[neighbour] -= below[face] * psi[owner];
                             c.upper[face] = below[face] = 0;
                         }
                     });
    forBoundary(mesh, c.boundary,
                [&](localIndex cell, FaceRule<T>& rule)
                {
                    if (fixed[cell] != 0)
                    {
                        rule = {zero<T>(), zero<T>()};
                    }
                });
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        if (fixed[cell] != 0)
        {
            c.source[cell] = c.diag[cell] * psi[cell];
        }
    }
}

template<class T>
void FvMatrix<T>::solve()
{
    solve(psi_->mesh().template shared<FvSolution>().finalIteration());
}

template<class T>
void FvMatrix<T>::solve(bool final)
{
    solveFor(coefficients_.source, final);
}

template<class T>
void FvMatrix<T>::solveWith(CellField<T> addedSource)
{
    const FvMesh& mesh = psi_->mesh();
    const auto volumes = mesh.V();
    for (std::size_t cell = 0; cell < volumes.size(); ++cell)
    {
        addedSource[cell] = coefficients_.source[cell] + volumes[cell] * addedSource[cell];
    }
    solveFor(addedSource.values(), mesh.shared<FvSolution>().finalIteration());
}

template<class T>
void FvMatrix<T>::solveFor(std::span<const T> source, bool final)
{
    const FvMesh& mesh = psi_->mesh();
    const Coefficients& c = coefficients_;
    std::vector<localIndex> extraRows;
    Array<T> extraDiag;
    forBoundary(mesh, c.boundary,
                [&](localIndex cell, const FaceRule<T>& rule)
                {
                    if (rule.slope != zero<T>())
                    {
                        extraRows.push_back(cell);
                        extraDiag.push_back(rule.slope);
                    }
                });
    LinearSystem<T> system{};
    system.diag = std::span(c.diag).first(mesh.nCells());
    system.upper = c.upper;
    system.lower = c.lower;
    system.source = source.first(mesh.nCells());
    system.extraRows = extraRows;
    system.extraDiag = extraDiag;
    system.solved = {true, true, true};

    Array<T> ghostFactors;
    Array<T> turnedSource;
    if constexpr (!std::is_arithmetic_v<T>)
    {
        system.solved = mesh.solvedDirections();
        if (!mesh.rotations().empty())
        {
            // What a rotation moves from one component to another is explicit.
            ghostFactors.assign(mesh.nGhosts(), vector::Ones());
            Array<vector> moved(mesh.nGhosts(), vector::Zero());
            for (const auto& [ghost, rotation] : mesh.rotations())
            {
                const vector& turned = (*psi_)[ghost];
                ghostFactors[ghost - mesh.nCells()] = rotation.diagonal();
                moved[ghost - mesh.nCells()] =
                    turned - rotation.diagonal().cwiseProduct(rotation.transpose() * turned);
            }
            turnedSource.assign(source.begin(), source.end());
            detail::forFaces(mesh, mesh.nInternalFaces(),
                             [&](localIndex face, localIndex owner, localIndex neighbour)
                             {
                                 if (neighbour >= mesh.nCells())
                                 {
                                     turnedSource[owner] -= c.upper[face] * moved[neighbour - mesh.nCells()];
                                 }
                             });
            system.source = std::span(turnedSource).first(mesh.nCells());
            system.ghostFactors = ghostFactors;
        }
    }
    mesh.shared<FvSolution>().solve(system, *psi_, final);
    psi_->correctBoundaryConditions();
}

template<class T>
CellField<scalar> FvMatrix<T>::A() const
{
    CellField<scalar> result(psi_->mesh(), "A(" + psi_->name() + ')');
    std::ranges::copy(coefficients_.diag, result.values().begin());
    forBoundary(psi_->mesh(), coefficients_.boundary, [&](localIndex cell, const FaceRule<T>& rule)
                { result[cell] += componentsIn(rule.slope).mean(); });
    return perVolume(std::move(result), scalar{1});
}

template<class T>
CellField<T> FvMatrix<T>::H() const
{
    const FvMesh& mesh = psi_->mesh();
    const VolField<T>& psi = *psi_;
    const std::span<const scalar> above = coefficients_.upper;
    const std::span<const scalar> below = lower();
    CellField<T> result(mesh, "H(" + psi.name() + ')');
    std::ranges::copy(coefficients_.source, result.values().begin());
    detail::forFaces(mesh, mesh.nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         result[owner] -= above[face] * psi[neighbour];
                         result[neighbour] -= below[face] * psi[owner];
                     });
    T solved = filledWith<T>(1);
    if constexpr (!std::is_arithmetic_v<T>)
    {
        // A takes the mean of the components' diagonals, which leaves the differences here.
        forBoundary(
            mesh, coefficients_.boundary, [&](localIndex cell, const FaceRule<T>& rule)
            { result[cell] += cmptMultiply(filledWith<T>(rule.slope.mean()) - rule.slope, psi[cell]); });
        std::ranges::copy(mesh.solvedDirections(), solved.begin());
    }
    return perVolume(std::move(result), solved);
}

template<class T>
CellField<scalar> FvMatrix<T>::H1() const
{
    const FvMesh& mesh = psi_->mesh();
    const Array<scalar>& below = lower();
    CellField<scalar> result(mesh, "H(1)", 0);
    detail::forFaces(mesh, mesh.nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         result[owner] -= coefficients_.upper[face];
                         result[neighbour] -= below[face];
                     });
    return perVolume(std::move(result), scalar{1});
}

template<class T>
FaceField<T> FvMatrix<T>::flux() const
{
    const FvMesh& mesh = psi_->mesh();
    const VolField<T>& psi = *psi_;
    const Coefficients& c = coefficients_;
    const std::span<const scalar> above = c.upper;
    const std::span<const scalar> below = lower();
    auto result =
        detail::onInternalFaces<T>(mesh, [&](localIndex face, localIndex owner, localIndex neighbour) -> T
                                   { return above[face] * psi[neighbour] - below[face] * psi[owner]; });
    localIndex face = mesh.nInternalFaces();
    forBoundary(mesh, c.boundary,
                [&](localIndex cell, const FaceRule<T>& rule) { result[face++] = rule.at(psi[cell]); });
    result.rename("flux(" + psi.name() + ')');
    if (c.fluxCorrection)
    {
        std::ranges::transform(result.values(), c.fluxCorrection->values(), result.values().begin(),
                               std::plus<T>());
    }
    return result;
}

template class Terms<scalar>;
template class Terms<vector>;
template class FvMatrix<scalar>;
template class FvMatrix<vector>;

} // namespace halocline
