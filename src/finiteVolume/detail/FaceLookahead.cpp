#include <finiteVolume/detail/FaceLookahead.hpp>

#include <numeric>

namespace halocline::detail
{

/// For each chunk of internal faces, the first cells to ask for.
struct FaceLookahead::Fronts
{
    static constexpr localIndex sampledFaces = 256;

    explicit Fronts(const FvMesh& mesh)
    {
        const std::vector<std::int64_t> reaches = reachesOf(mesh);
        const std::ptrdiff_t nBlocks = std::ssize(reaches);

        // Within a front, cells are shuffled over some hundred places, so the reaches are smoothed.
        const auto frontAt = [&](std::ptrdiff_t block)
        {
            const std::ptrdiff_t first = std::max<std::ptrdiff_t>(block - 8, 0);
            const std::ptrdiff_t end = std::min(block + 8, nBlocks);
            return std::reduce(reaches.begin() + first, reaches.begin() + end) / (end - first);
        };
        constexpr localIndex lowLead = 160;
        constexpr localIndex highLead = 700;
        for (std::ptrdiff_t block = 0; block < nBlocks; ++block)
        {
            const std::int64_t front = frontAt(block);
            const std::int64_t advance = frontAt(block + 1) - front;
            for (std::ptrdiff_t i = 0; i < sampledFaces; i += chunkSize)
            {
                const auto face =
                    std::min<std::ptrdiff_t>(block * sampledFaces + i, mesh.nInternalFaces() - 1);
                ends.push_back({std::min(mesh.owner()[face], mesh.neighbour()[face]) + lowLead,
                                static_cast<localIndex>(front + advance * i / sampledFaces) + highLead});
            }
        }
    }

    /// For each block of faces, a cell that few of them reach beyond.
    static std::vector<std::int64_t> reachesOf(const FvMesh& mesh)
    {
        std::vector<std::int64_t> reaches;
        std::vector<localIndex> sample;
        forBlocks(mesh.nInternalFaces(), sampledFaces,
                  [&](IndexRange faces)
                  {
                      sample.clear();
                      for (localIndex face = faces.begin; face < faces.end; face += 5)
                      {
                          const auto [low, high] = std::minmax(mesh.owner()[face], mesh.neighbour()[face]);
                          sample.push_back(high < mesh.nCells() ? high : low);
                      }
                      const auto nearTop = sample.begin() + std::ssize(sample) * 5 / 6;
                      std::ranges::nth_element(sample, nearTop);
                      reaches.push_back(*nearTop);
                  });
        return reaches;
    }

    std::vector<Ends> ends;
};

FaceLookahead::FaceLookahead(const FvMesh& mesh)
    : ends_(mesh.shared<Fronts>().ends.data()),
      owners_(mesh.owner().data()),
      nInternalFaces_(mesh.nInternalFaces()),
      nFaces_(mesh.nFaces())
{
}

} // namespace halocline::detail
