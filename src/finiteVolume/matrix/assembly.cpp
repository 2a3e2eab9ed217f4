// How terms become a matrix.

#include <Pstream/Activity.hpp>
#include <fields/Economies.hpp>
#include <finiteVolume/FvMatrix.hpp>
#include <finiteVolume/detail/FaceLookahead.hpp>
#include <finiteVolume/detail/RelaxedFields.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>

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

namespace detail
{

/// What a block of faces takes from the diagonals of its cells.
struct DiagonalShares
{
    alignas(64) scalar ofOwner[faceBlockSize];
    scalar ofNeighbour[faceBlockSize];
};

} // namespace detail

namespace
{

using detail::DiagonalShares;

struct CouplingsByField
{
    explicit CouplingsByField(const FvMesh& /*mesh*/) {}

    std::map<std::string, std::shared_ptr<detail::KeptCouplings>> kept;
};

/// Moves the block's couplings into the matrix, whose `lower` is null while it is symmetric, and clears them.
template<class T>
void moveCouplings(FaceSums<T>& sums, scalar* upper, scalar* lower, bool adding, DiagonalShares& shares)
{
    const auto move = [&](scalar* block, scalar* coefficients, scalar* share, scalar sign)
    {
        scalar* to = coefficients + sums.faces.begin;
        forEach({0, sums.faces.size()},
                [=, unbalanced = +sums.unbalanced](std::ptrdiff_t i)
                {
                    to[i] = adding ? to[i] + block[i] : block[i];
                    share[i] = block[i] + sign * unbalanced[i];
                    block[i] = 0;
                });
    };
    move(sums.upper, upper, shares.ofNeighbour, -1);
    if (lower != nullptr)
    {
        move(sums.lower, lower, shares.ofOwner, 1);
        std::memset(sums.unbalanced, 0, sums.faces.size() * sizeof(scalar));
    }
    else
    {
        std::copy_n(shares.ofNeighbour, sums.faces.size(), shares.ofOwner);
        std::memset(sums.lower, 0, sums.faces.size() * sizeof(scalar));
    }
}

// A face's share is worked out once and scattered while its block is in the cache. Gathering it by cell would
// need it written out for all faces first.
template<bool Diagonal, bool Source, class T>
void scatterBlock(const FvMesh& mesh, const FaceSums<T>& sums, const DiagonalShares& shares, scalar* diag,
                  typename FvMatrix<T>::Coefficients& c)
{
    T* const source = c.source.data();
    const auto ask = [&, ahead = detail::FaceLookahead(mesh)](std::ptrdiff_t face)
    {
        // This loop has time to wait for memory, which the short ones of the next blocks have not.
        const std::ptrdiff_t later = face + std::ptrdiff_t{2} * faceBlockSize;
        ahead.byFace(later, mesh.owner().data(), mesh.neighbour().data(), mesh.conductances().data());
        if constexpr (Diagonal)
        {
            ahead.byFace(face, c.upper.data(), c.lower.empty() ? c.upper.data() : c.lower.data());
            ahead.bySlot(face, diag);
        }
        if constexpr (Source)
        {
            ahead.bySlot(face, source);
            if (c.fluxCorrection)
            {
                ahead.byFace(face, c.fluxCorrection->data());
            }
        }
    };
    detail::streamFaces(mesh, sums.faces, ask,
                        [=, &sums, &shares, first = std::ptrdiff_t{sums.faces.begin}](
                            std::ptrdiff_t face, std::ptrdiff_t owner, std::ptrdiff_t neighbour)
                        {
                            const std::ptrdiff_t i = face - first;
                            if constexpr (Diagonal)
                            {
                                diag[owner] -= shares.ofOwner[i];
                                diag[neighbour] -= shares.ofNeighbour[i];
                            }
                            if constexpr (Source)
                            {
                                const simd::Packed<T> outflow = sums.outflow[i];
                                simd::store(source + owner, simd::pack(source[owner]) - outflow);
                                simd::store(source + neighbour, simd::pack(source[neighbour]) + outflow);
                            }
                        });
}

/// Adds up by how much the magnitudes of a block's couplings exceed what they give the diagonal. With bounded
/// upwinding and diffusion that is nothing, and `excess` stays empty. It overwrites the shares.
void scatterExcess(const FvMesh& mesh, IndexRange faces, const scalar* upper, const scalar* lower,
                   DiagonalShares& shares, Array<scalar>& excess)
{
    std::int64_t nUnbalanced = 0;
    simd::dispatch(
        [&, above = upper + faces.begin, below = lower + faces.begin](auto /*registers*/)
        {
            const std::ptrdiff_t size = faces.size();
            std::int64_t count = 0;
#if !defined(__clang__)
#pragma GCC ivdep
#endif
            for (std::ptrdiff_t i = 0; i < size; ++i)
            {
                const scalar ofOwner = shares.ofOwner[i] += std::abs(above[i]);
                const scalar ofNeighbour = shares.ofNeighbour[i] += std::abs(below[i]);
                const scalar rounding =
                    8 * std::numeric_limits<scalar>::epsilon() * (std::abs(above[i]) + std::abs(below[i]));
                const scalar positive = simd::max(simd::max(above[i], below[i]), 0);
                count += std::abs(ofOwner) + std::abs(ofNeighbour) + positive > rounding ? 1 : 0;
            }
            nUnbalanced = count;
        });
    if (nUnbalanced == 0)
    {
        return;
    }
    excess.resize(mesh.nCells() + mesh.nGhosts(), 0);
    detail::streamFaces(
        mesh, faces,
        [&, ahead = detail::FaceLookahead(mesh)](std::ptrdiff_t face) { ahead.bySlot(face, excess.data()); },
        [&shares, sums = excess.data(), first = std::ptrdiff_t{faces.begin}](
            std::ptrdiff_t face, std::ptrdiff_t owner, std::ptrdiff_t neighbour)
        {
            sums[owner] += shares.ofOwner[face - first];
            sums[neighbour] += shares.ofNeighbour[face - first];
        });
}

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
    couplingDiag_ = Array<scalar>();
    magnitudes_ = Array<scalar>();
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
void FvMatrix<T>::finishRowSums()
{
    const auto finish =
        [coupled = couplingDiag_.data(), magnitudes = magnitudes_.empty() ? nullptr : magnitudes_.data()](
            IndexRange cells, scalar* diag, T* /*source*/)
    {
        forEach(cells, [=](std::ptrdiff_t cell) { diag[cell] += coupled[cell]; });
        if (magnitudes != nullptr)
        {
            forEach(cells, [=](std::ptrdiff_t cell) { magnitudes[cell] += coupled[cell]; });
        }
    };
    cellTerms_.insert(cellTerms_.begin(), finish);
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

    // A restart would not know of the relaxing, and its first sums would be rounded differently.
    const bool findsRowSums = general && !addingCouplings && !mesh.reproducible() &&
                              mesh.shared<detail::RelaxedFields>().names.contains(psi_->name());
    if (couples)
    {
        couplingDiag_.assign(findsRowSums ? c.diag.size() : 0, 0);
        magnitudes_.clear();
    }
    scalar* const diag = findsRowSums ? couplingDiag_.data() : c.diag.data();
    const bool addingCorrection = c.fluxCorrection.has_value();
    if (correctsFlux && !addingCorrection)
    {
        std::ranges::fill(c.fluxCorrection.emplace(mesh).values().subspan(mesh.nInternalFaces()), zero<T>());
    }

    const auto others = std::ranges::stable_partition(faceTerms_, [](const FaceTerm<T>& term)
                                                      { return term.outflow == Outflow::partOfFlux; });
    FaceSums<T> sums{};
    DiagonalShares shares;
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
                  if (!couples)
                  {
                      // The terms' couplings pile up unread.
                      return scatterBlock<false, true>(mesh, sums, shares, diag, c);
                  }
                  moveCouplings(sums, c.upper.data(), c.lower.empty() ? nullptr : c.lower.data(),
                                addingCouplings, shares);
                  (hasOutflow ? scatterBlock<true, true, T> : scatterBlock<true, false, T>)(mesh, sums,
                                                                                            shares, diag, c);
                  if (findsRowSums)
                  {
                      scatterExcess(mesh, faces, c.upper.data(), c.lower.data(), shares, magnitudes_);
                  }
              });
    if (findsRowSums)
    {
        finishRowSums();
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
