// How terms become a matrix.

#include <Pstream/Activity.hpp>
#include <fields/Economies.hpp>
#include <finiteVolume/FvMatrix.hpp>
#include <finiteVolume/detail/RelaxedFields.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>
#include <finiteVolume/detail/moveSums.hpp>

namespace halocline
{

/// The couplings of a field's last matrix, and their share of its diagonal.
struct detail::KeptCouplings
{
    std::uint64_t identity = 0;
    Array<scalar> upper;
    Array<scalar> diag;

    /// How many matrices in a row have had new couplings. After several, as in SIMPLE, only the identity is
    /// kept.
    int nChanges = 0;

    bool isWorthKeeping() const { return nChanges < mostChanges; }
    static constexpr int mostChanges = 3;
};

namespace
{

struct CouplingsByField
{
    explicit CouplingsByField(const FvMesh& /*mesh*/) {}

    std::map<std::string, std::shared_ptr<detail::KeptCouplings>> kept;
};

} // namespace

template<class T>
FvMatrix<T>::FvMatrix(const Terms<T>& terms) : psi_(&terms.psi()), quantity_{terms.quantity().name}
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
    detail::updateConditionsBehindCache(*psi_);
    coefficients_.diag.assign(mesh.nCells() + mesh.nGhosts(), 0);
    coefficients_.source.assign(mesh.nCells() + mesh.nGhosts(), zero<T>());
    coefficients_.boundary.assign(mesh.nFaces() - mesh.nInternalFaces(), {zero<T>(), zero<T>()});
    add(terms);
    coefficients_.upper.resize(mesh.nInternalFaces(), 0);
}

template<class T>
FvMatrix<T>::~FvMatrix()
{
    if (kept_ && identity_ != 0 && kept_->identity == identity_ && kept_->isWorthKeeping())
    {
        kept_->upper = std::move(coefficients_.upper);
    }
}

template<class T>
typename FvMatrix<T>::Coefficients& FvMatrix<T>::coefficients()
{
    runPendingTerms();
    diagonalIsBlank_ = false;
    identity_ = 0;
    rowSums_ = Array<RowSums>();
    return coefficients_;
}

template<class T>
void FvMatrix<T>::add(const Terms<T>& terms, scalar sign)
{
    const ScopedTimer timer("assemble", psi_->name());
    const Activity activity("assembly", psi_->name());
    quantity_ = matchOf(quantity_.name, "+", quantity_, terms.quantity());
    const detail::GradientHold<T> hold(*psi_);
    terms.addTo(*this, sign);
    runPendingTerms();
}

template<class T>
void FvMatrix<T>::runPendingTerms()
{
    if (!faceTerms_.empty())
    {
        runFaceTerms();
        faceTerms_.clear();
        diagonalIsBlank_ = false;
    }
    if (!cellTerms_.empty())
    {
        constexpr localIndex cellsInCache = 512;
        forBlocks(psi_->mesh().nCells(), cellsInCache,
                  [&](IndexRange cells)
                  {
                      for (const CellTerm<T>& term : cellTerms_)
                      {
                          term(cells, coefficients_.diag.data(), coefficients_.source.data());
                      }
                  });
        cellTerms_.clear();
        diagonalIsBlank_ = false;
    }
}

template<class T>
bool FvMatrix<T>::mayReuseCouplings() const
{
    return diagonalIsBlank_ && coefficients_.upper.empty() &&
           std::ranges::count(faceTerms_, FaceTerm<T>::Couplings::general, &FaceTerm<T>::couplings) == 0;
}

template<class T>
bool FvMatrix<T>::takeKeptCouplings()
{
    using Couplings = typename FaceTerm<T>::Couplings;
    std::vector<std::uint64_t> identities;
    for (const FaceTerm<T>& term : faceTerms_)
    {
        if (term.couplings != Couplings::none)
        {
            identities.push_back(term.couplings == Couplings::symmetric ? term.identity : 0);
        }
    }
    identity_ = 0;
    if (!diagonalIsBlank_ || !coefficients_.upper.empty() || std::ranges::count(identities, 0) > 0)
    {
        return false;
    }
    identity_ = fingerprint(std::as_bytes(std::span(identities)));
    auto& kept = psi_->mesh().template shared<CouplingsByField>().kept[psi_->name()];
    kept_ = kept = kept ? kept : std::make_shared<detail::KeptCouplings>();
    kept->nChanges = kept->identity == identity_ ? 0 : std::min(kept->nChanges + 1, kept->mostChanges);
    if (kept->identity != identity_ || kept->upper.empty())
    {
        *kept = {0, {}, {}, kept->nChanges};
        return false;
    }
    coefficients_.upper = std::exchange(kept->upper, {});
    coefficients_.diag = kept->diag;
    return true;
}

template<class T>
void FvMatrix<T>::runFaceTerms()
{
    using Couplings = typename FaceTerm<T>::Couplings;
    using Outflow = typename FaceTerm<T>::Outflow;
    const auto any = [&](auto member, auto kind)
    { return std::ranges::find(faceTerms_, kind, member) != faceTerms_.end(); };
    const FvMesh& mesh = psi_->mesh();
    Coefficients& c = coefficients_;
    const bool general = any(&FaceTerm<T>::couplings, Couplings::general);
    const bool couples =
        (general || any(&FaceTerm<T>::couplings, Couplings::symmetric)) && !takeKeptCouplings();
    const bool addsToFlux = any(&FaceTerm<T>::outflow, Outflow::partOfFlux);
    const bool hasOutflow = addsToFlux || any(&FaceTerm<T>::outflow, Outflow::sourceOnly);
    const bool correctsFlux = addsToFlux && mesh.shared<Economies>().fluxRequired(psi_->name());
    c.lacksFluxCorrection |= addsToFlux && !correctsFlux;
    if (!couples && !hasOutflow)
    {
        return;
    }

    const bool addingCouplings = !c.upper.empty();
    if (couples && general && c.lower.empty())
    {
        c.lower = c.upper;
        c.lower.resize(mesh.nInternalFaces());
    }
    c.upper.resize(couples ? mesh.nInternalFaces() : c.upper.size());

    const bool findsRowSums =
        general && !addingCouplings && mesh.shared<detail::RelaxedFields>().names.contains(psi_->name());
    if (couples)
    {
        rowSums_.resize(findsRowSums ? c.diag.size() : 0);
        forEach({0, static_cast<localIndex>(rowSums_.size())},
                [sums = rowSums_.data(), diag = c.diag.data()](std::ptrdiff_t cell)
                { sums[cell] = {diag[cell], 0}; });
        hasPositiveCoupling_ = false;
    }
    T* const source = hasOutflow ? c.source.data() : nullptr;
    const bool addingCorrection = c.fluxCorrection.has_value();
    if (correctsFlux && !addingCorrection)
    {
        std::ranges::fill(c.fluxCorrection.emplace(mesh).values().subspan(mesh.nInternalFaces()), zero<T>());
    }

    const auto others = std::ranges::stable_partition(faceTerms_, [](const FaceTerm<T>& term)
                                                      { return term.outflow == Outflow::partOfFlux; });
    FaceSums<T> sums;
    for (scalar* block : {sums.upper, sums.lower, sums.unbalanced})
    {
        std::fill_n(block, std::min(faceBlockSize, mesh.nInternalFaces()), 0);
    }
    forBlocks(mesh.nInternalFaces(), faceBlockSize,
              [&](IndexRange faces)
              {
                  sums.faces = faces;
                  // With a length that it knows, the compiler picks a slow string instruction.
                  std::memset(sums.outflow, 0, hasOutflow ? faces.size() * sizeof(*sums.outflow) : 0);
                  const auto run = [&](const FaceTerm<T>& term) { term.add(sums); };
                  std::for_each(faceTerms_.begin(), others.begin(), run);
                  if (correctsFlux)
                  {
                      forEach({0, faces.size()},
                              [=, &sums, to = c.fluxCorrection->data() + faces.begin](std::ptrdiff_t i)
                              {
                                  simd::store(to + i, addingCorrection ? simd::pack(to[i]) + sums.outflow[i]
                                                                       : sums.outflow[i]);
                              });
                  }
                  std::ranges::for_each(others, run);
                  if (findsRowSums)
                  {
                      hasPositiveCoupling_ |= detail::moveWithRowSums(
                          mesh, sums, c.upper.data(), c.lower.data(), rowSums_.data(), source);
                  }
                  else if (couples)
                  {
                      detail::moveSums(mesh, sums, c.upper.data(), c.lower.empty() ? nullptr : c.lower.data(),
                                       addingCouplings, c.diag.data(), source);
                  }
                  else
                  {
                      // The terms' couplings pile up unread.
                      detail::scatterSums(mesh, sums, source,
                                          [](std::ptrdiff_t, std::ptrdiff_t, std::ptrdiff_t) {});
                  }
              });
    if (findsRowSums)
    {
        forEach({0, mesh.nCells()}, [sums = rowSums_.data(), diag = c.diag.data()](std::ptrdiff_t cell)
                { diag[cell] = sums[cell][0]; });
    }
    if (couples && identity_ != 0)
    {
        *kept_ = {identity_, {}, kept_->isWorthKeeping() ? c.diag : Array<scalar>(), kept_->nChanges};
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template FvMatrix<T>::FvMatrix(const Terms<T>&);                                                         \
    template FvMatrix<T>::~FvMatrix();                                                                       \
    template FvMatrix<T>::Coefficients& FvMatrix<T>::coefficients();                                         \
    template bool FvMatrix<T>::mayReuseCouplings() const;                                                    \
    template void FvMatrix<T>::add(const Terms<T>&, scalar);
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
