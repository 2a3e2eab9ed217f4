#pragma once

#include <finiteVolume/kernels.hpp>

namespace halocline::detail
{

/// Lets a loop over faces ask for its data in good time, a chunk of faces at once. Faces come in the order of
/// their lower cells, and the higher ones follow a front that moves through the mesh, so both are asked for
/// as streams. That takes a tenth of the instructions of UpcomingCells, which looks up every face.
class FaceLookahead
{
public:
    static constexpr std::ptrdiff_t chunkSize = 16;

    explicit FaceLookahead(const FvMesh& mesh);

    /// For the chunk that starts at this face, in arrays by face.
    template<class... T>
    [[gnu::always_inline]] static void byFace(std::ptrdiff_t face, const T*... arrays)
    {
        constexpr std::ptrdiff_t facesAhead = 384;
        (askFor<chunkSize>(arrays + face + facesAhead), ...);
    }

    /// The same in arrays by slot.
    template<class... T>
    [[gnu::always_inline]] void bySlot(std::ptrdiff_t face, const T*... arrays) const
    {
        if (face < nInternalFaces_)
        {
            const Ends ends = ends_[static_cast<std::size_t>(face) / chunkSize];
            (askFor<chunkSize / 2>(arrays + ends.low), ...);
            (askFor<chunkSize / 2>(arrays + ends.high), ...);
            return;
        }
        for (std::ptrdiff_t next = face + chunkSize; next < std::min(face + 2 * chunkSize, nFaces_); ++next)
        {
            simd::prefetch(arrays + owners_[next]...);
        }
    }

private:
    struct Ends
    {
        localIndex low;
        localIndex high;
    };

    struct Fronts;

    template<std::size_t Count, class T>
    [[gnu::always_inline]] static void askFor(const T* first)
    {
        constexpr std::size_t cacheLine = 64;
#pragma GCC unroll 16
        for (std::size_t byte = 0; byte < Count * sizeof(T); byte += cacheLine)
        {
            simd::prefetch(reinterpret_cast<const char*>(first) + byte);
        }
    }

    const Ends* ends_;
    const localIndex* owners_;
    std::ptrdiff_t nInternalFaces_;
    std::ptrdiff_t nFaces_;
};

/// Calls `visit(first face, count)` for each chunk. It is compiled twice, once for a known count.
template<class Visit>
void forFaceChunks(IndexRange faces, const Visit& visit)
{
    simd::dispatch(
        [&, faces](auto /*registers*/)
        {
            constexpr std::ptrdiff_t whole = FaceLookahead::chunkSize;
            std::ptrdiff_t first = faces.begin;
            for (; first + whole <= faces.end; first += whole)
            {
                visit(first, whole);
            }
            if (first < faces.end)
            {
                visit(first, faces.end - first);
            }
        });
}

/// Calls `visit(i)` for each face of a chunk, in a loop that is to be vectorised.
template<class Visit>
void forChunkFaces(std::ptrdiff_t count, const Visit& visit)
{
#if !defined(__clang__)
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
    for (std::ptrdiff_t i = 0; i < count; ++i)
    {
        visit(i);
    }
}

/// As forFaces, with a call of `ask(first face)` before each chunk.
template<class Ask, class Visit>
void streamFaces(const FvMesh& mesh, IndexRange faces, const Ask& ask, const Visit& visit)
{
    forFaceChunks(faces,
                  [&, owners = mesh.owner().data(),
                   neighbours = mesh.neighbour().data()](std::ptrdiff_t first, std::ptrdiff_t count)
                  {
                      ask(first);
#pragma GCC unroll 2
                      for (std::ptrdiff_t face = first; face < first + count; ++face)
                      {
                          visit(face, std::ptrdiff_t{owners[face]}, std::ptrdiff_t{neighbours[face]});
                      }
                  });
}

} // namespace halocline::detail
