#pragma once

#include <finiteVolume/FvMatrix.hpp>
#include <finiteVolume/detail/FaceLookahead.hpp>

// How the sums of a block of faces get into a matrix. A face's share is worked out once and scattered while
// its block is in the cache. Gathering it by cell would need it written out for all faces first.
namespace halocline::detail
{

/// Adds the outflows to `source` unless that is null, and calls `also(i, owner, neighbour)` for each face.
/// That works on the arrays `bySlot`.
template<class T, class Also, class... Item>
void scatterSums(const FvMesh& mesh, const FaceSums<T>& sums, T* source, const Also& also,
                 const Item*... bySlot)
{
    const auto scatter = [&](const auto& visit, const auto*... arrays)
    {
        streamFaces(
            mesh, sums.faces, [=, ahead = FaceLookahead(mesh)]([[maybe_unused]] std::ptrdiff_t face)
            { (ahead.bySlot(face, arrays), ...); },
            [visit, first = std::ptrdiff_t{sums.faces.begin}](std::ptrdiff_t face, std::ptrdiff_t owner,
                                                              std::ptrdiff_t neighbour)
            { visit(face - first, owner, neighbour); });
    };
    if (source == nullptr)
    {
        return scatter(also, bySlot...);
    }
    scatter(
        [also, source, outflows = +sums.outflow](std::ptrdiff_t i, std::ptrdiff_t owner,
                                                 std::ptrdiff_t neighbour)
        {
            also(i, owner, neighbour);
            const simd::Packed<T> outflow = outflows[i];
            simd::store(source + owner, simd::pack(source[owner]) - outflow);
            simd::store(source + neighbour, simd::pack(source[neighbour]) + outflow);
        },
        source, bySlot...);
}

/// Clears the block's couplings. `lower` is null while the matrix is symmetric.
template<class T>
void moveSums(const FvMesh& mesh, FaceSums<T>& sums, scalar* upper, scalar* lower, bool adding, scalar* diag,
              T* source)
{
    alignas(64) scalar ofOwner[faceBlockSize];
    alignas(64) scalar ofNeighbour[faceBlockSize];
    const auto move = [&](scalar* block, scalar* coefficients, scalar* shares, scalar sign)
    {
        forEach({0, sums.faces.size()},
                [=, to = coefficients + sums.faces.begin, unbalanced = +sums.unbalanced](std::ptrdiff_t i)
                {
                    to[i] = adding ? to[i] + block[i] : block[i];
                    shares[i] = block[i] + sign * unbalanced[i];
                    block[i] = 0;
                });
    };
    move(sums.upper, upper, ofNeighbour, -1);
    if (lower != nullptr)
    {
        move(sums.lower, lower, ofOwner, 1);
    }
    std::fill_n(lower != nullptr ? sums.unbalanced : sums.lower, sums.faces.size(), 0);
    scatterSums(
        mesh, sums, source,
        [diag, near = lower != nullptr ? +ofOwner : +ofNeighbour,
         far = +ofNeighbour](std::ptrdiff_t i, std::ptrdiff_t owner, std::ptrdiff_t neighbour)
        {
            diag[owner] -= near[i];
            diag[neighbour] -= far[i];
        },
        diag);
}

/// The same for the first couplings of an asymmetric matrix. Each row's diagonal lies beside the sum of its
/// couplings' magnitudes, so that one instruction adds to both. Returns whether any coupling is positive.
template<class T>
bool moveWithRowSums(const FvMesh& mesh, FaceSums<T>& sums, scalar* upper, scalar* lower,
                     std::array<scalar, 2>* rows, T* source)
{
    alignas(64) scalar ofOwner[2 * faceBlockSize];
    alignas(64) scalar ofNeighbour[2 * faceBlockSize];
    std::int64_t nPositive = 0;
    simd::dispatch(
        [&, above = upper + sums.faces.begin, below = lower + sums.faces.begin](auto /*registers*/)
        {
            const std::ptrdiff_t size = sums.faces.size();
            std::int64_t count = 0;
#if !defined(__clang__)
#pragma GCC ivdep
#endif
            for (std::ptrdiff_t i = 0; i < size; ++i)
            {
                const scalar up = above[i] = std::exchange(sums.upper[i], 0);
                const scalar down = below[i] = std::exchange(sums.lower[i], 0);
                const scalar unbalanced = std::exchange(sums.unbalanced[i], 0);
                ofOwner[2 * i] = -(down + unbalanced);
                ofOwner[2 * i + 1] = std::abs(up);
                ofNeighbour[2 * i] = -(up - unbalanced);
                ofNeighbour[2 * i + 1] = std::abs(down);
                count += simd::max(up, down) > 0 ? 1 : 0;
            }
            nPositive = count;
        });
    scatterSums(
        mesh, sums, source,
        [rows, near = +ofOwner, far = +ofNeighbour](std::ptrdiff_t i, std::ptrdiff_t owner,
                                                    std::ptrdiff_t neighbour)
        {
            using Pair = simd::Lanes<scalar, 2>;
            Pair::store(rows[owner].data(), Pair::load(rows[owner].data()) + Pair::load(near + 2 * i));
            Pair::store(rows[neighbour].data(), Pair::load(rows[neighbour].data()) + Pair::load(far + 2 * i));
        },
        rows);
    return nPositive > 0;
}

} // namespace halocline::detail
