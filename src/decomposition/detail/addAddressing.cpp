#include <decomposition/detail/CaseSource.hpp>

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>
#include <decomposition/detail/ProcessorUpdate.hpp>
#include <decomposition/detail/runEach.hpp>
#include <mesh/MeshFiles.hpp>

#include <map>
#include <numeric>

namespace halocline::decomposition
{
namespace
{

/// Gives each rank a run of numbers, in the order of the ranks. Collective.
struct NumberRun
{
    explicit NumberRun(std::size_t count)
        : first(exscan(static_cast<label>(count), sumOp<label>())),
          total(returnReduce(static_cast<label>(count), sumOp<label>()))
    {
    }

    label first;
    label total;
};

Array<label> labelsFrom(label first, std::size_t count)
{
    Array<label> labels(count);
    std::iota(labels.begin(), labels.end(), first);
    return labels;
}

/// Numbers the cells of parts that have no addressing part by part, and their faces and points to suit.
/// Every member is collective.
class PartNumberer
{
public:
    PartNumberer(std::vector<MeshPart>& parts, int firstPart, std::vector<PolyPatch> physicalPatches)
        : parts_(parts), firstPart_(firstPart), shape_{.patches = std::move(physicalPatches)}
    {
        pairSharedFaces();
        numberInTurn(&ProcAddressing::cells, [](const PolyMesh& mesh) { return mesh.nCells; });
        numberFaces();
        numberPoints();
    }

private:
    /// A face of one of this rank's processor patches.
    struct SharedFace
    {
        MeshPart* part;
        label face;

        /// As sourcePatch.
        int source;

        /// Whether this side chooses the number: that of the lower part, or of the earlier cyclic half.
        bool leads;
    };

    void pairSharedFaces()
    {
        // A processor patch's part, far part, source patch and size.
        using Link = std::array<label, 4>;
        std::vector<Link> own;
        for (MeshPart& part : parts_)
        {
            const auto number = static_cast<label>(firstPart_ + (&part - parts_.data()));
            for (const PolyPatch& patch : part.mesh.patches)
            {
                const int source = sourcePatch(patch, shape_);
                part.addressing.patches.push_back(patch.isProcessor() ? -1 : source);
                if (!patch.isProcessor())
                {
                    continue;
                }
                const auto far = patch.settings.get<label>("neighbProcNo");
                own.push_back({number, far, source, patch.size});
                const bool leads = source < 0 ? number < far : source < shape_.partnerOf(source);
                for (label face = patch.start; face < patch.start + patch.size; ++face)
                {
                    shared_.push_back({&part, face, source, leads});
                }
            }
        }
        const auto append = [](std::vector<Link> all, const std::vector<Link>& more)
        {
            all.insert(all.end(), more.begin(), more.end());
            return all;
        };
        std::map<Link, label> starts;
        label nShared = 0;
        for (const Link& link : returnReduce(own, append))
        {
            starts[link] = std::exchange(nShared, nShared + link[3]);
        }
        Array<label> partners;
        for (const auto& [part, far, source, size] : own)
        {
            const auto found =
                starts.find({far, part, source < 0 ? -1 : shape_.partnerOf(static_cast<int>(source)), size});
            if (found == starts.end())
            {
                throw Error("processor{} shares {} faces with processor{}, which has no patch to match", part,
                            size, far);
            }
            std::ranges::copy(labelsFrom(found->second, size), std::back_inserter(partners));
        }
        toOwn_.emplace(nShared, labelsFrom(NumberRun(shared_.size()).first, shared_.size()));
        toPartners_.emplace(nShared, std::move(partners));
    }

    /// What `get` gives on the far side of each shared face.
    template<class T, class Get>
    Array<T> fromFarSides(Get get) const
    {
        Array<T> values(shared_.size());
        std::ranges::transform(shared_, values.begin(), get);
        return toPartners_->fetch<T>(toOwn_->collect(std::move(values)));
    }

    /// Gives the number of items on all ranks.
    label numberInTurn(Array<label> ProcAddressing::* kind,
                       const std::function<std::size_t(const PolyMesh&)>& count)
    {
        std::size_t own = 0;
        std::ranges::for_each(parts_, [&](const MeshPart& part) { own += count(part.mesh); });
        NumberRun run(own);
        for (MeshPart& part : parts_)
        {
            part.addressing.*kind = labelsFrom(run.first, count(part.mesh));
            run.first += static_cast<label>(count(part.mesh));
        }
        return run.total;
    }

    /// Gives the number of internal faces.
    label numberInternalFaces()
    {
        std::vector<std::tuple<label, label, label*>> faces;
        for (auto& [mesh, addressing] : parts_)
        {
            addressing.faces.resize(mesh.nFaces());
            for (label face = 0; face < mesh.nInternalFaces(); ++face)
            {
                faces.emplace_back(addressing.cells[mesh.owner[face]], addressing.cells[mesh.neighbour[face]],
                                   &addressing.faces[face]);
            }
        }
        const auto cellOf = [](const SharedFace& side)
        { return side.part->addressing.cells[side.part->mesh.owner[side.face]]; };
        const Array<label> farCells = fromFarSides<label>(cellOf);
        for (std::size_t i = 0; i < shared_.size(); ++i)
        {
            if (shared_[i].source < 0 && shared_[i].leads)
            {
                faces.emplace_back(cellOf(shared_[i]), farCells[i], &addressOf(shared_[i]));
            }
        }
        std::ranges::sort(faces);
        NumberRun run(faces.size());
        for (const auto& [owner, neighbour, address] : faces)
        {
            *address = ++run.first;
        }
        return run.total;
    }

    static label& addressOf(const SharedFace& side) { return side.part->addressing.faces[side.face]; }

    void numberFaces()
    {
        // Both halves of a cyclic have as many faces inside a part, and those come first in each.
        std::vector<label> starts{numberInternalFaces()};
        for (int number = 0; number < std::ssize(shape_.patches); ++number)
        {
            std::vector<label*> inside;
            std::vector<label*> cut;
            for (auto& [mesh, addressing] : parts_)
            {
                const PolyPatch& patch = mesh.patches.at(number);
                for (label face = patch.start; face < patch.start + patch.size; ++face)
                {
                    inside.push_back(&addressing.faces[face]);
                }
            }
            for (const SharedFace& side : shared_)
            {
                cut.insert(cut.end(), side.source == number ? 1 : 0, &addressOf(side));
            }
            starts.push_back(starts.back());
            for (const auto* addresses : {&inside, &cut})
            {
                NumberRun run(addresses->size());
                std::ranges::for_each(*addresses,
                                      [&](label* address) { *address = starts.back() + ++run.first; });
                starts.back() += run.total;
            }
        }
        const Array<label> far =
            fromFarSides<label>([](const SharedFace& side) { return side.leads ? addressOf(side) : 0; });
        for (std::size_t i = 0; i < shared_.size(); ++i)
        {
            if (const SharedFace& side = shared_[i]; !side.leads)
            {
                addressOf(side) = side.source < 0
                                      ? -far[i]
                                      : far[i] - starts[shape_.partnerOf(side.source)] + starts[side.source];
            }
        }
    }

    /// The two copies of each point on a processor face, one after the other. The two sides of such a face
    /// start at the same point and run opposite ways.
    Array<label> pointPairs() const
    {
        LabelRows own{{0}, {}};
        for (const auto& [part, face, source, leads] : shared_)
        {
            std::ranges::copy(selectItems<label>(part->addressing.points, part->mesh.faces[face]),
                              std::back_inserter(own.values));
            own.offsets.push_back(static_cast<label>(own.values.size()));
        }
        const LabelRows far = toPartners_->fetchRows(toOwn_->collectRows(own));
        const auto corner = [](const SharedFace& side, std::size_t i)
        { return side.part->mesh.points[side.part->mesh.faces[side.face][i]]; };
        const Array<vector> farFirst =
            fromFarSides<vector>([&](const SharedFace& side) { return corner(side, 0); });

        Array<label> pairs;
        for (std::size_t i = 0; i < shared_.size(); ++i)
        {
            const SharedFace& side = shared_[i];
            const label size = own.offsets[i + 1] - own.offsets[i];
            if (far.offsets[i + 1] - far.offsets[i] != size ||
                (side.source < 0 &&
                 (farFirst[i] - corner(side, 0)).norm() > 0.1 * (corner(side, 1) - corner(side, 0)).norm()))
            {
                throw Error("face {} of processor{} does not match its other side", side.face,
                            firstPart_ + (side.part - parts_.data()));
            }
            for (label k = 0; side.source < 0 && side.leads && k < size; ++k)
            {
                pairs.insert(pairs.end(), {own.values[own.offsets[i] + k],
                                           far.values[far.offsets[i] + (size - k) % size]});
            }
        }
        return pairs;
    }

    void numberPoints()
    {
        const label nCopies =
            numberInTurn(&ProcAddressing::points, [](const PolyMesh& mesh) { return mesh.points.size(); });
        const Slice slice = sliceOf(nCopies);
        Array<label> firstCopies = labelsFrom(slice.begin, slice.size());
        lowerPairsToLeast(Route(nCopies, pointPairs()), firstCopies);

        Array<label> numbers(slice.size());
        label count = 0;
        for (label i = 0; i < slice.size(); ++i)
        {
            numbers[i] = firstCopies[i] == slice.begin + i ? count++ : 0;
        }
        std::ranges::for_each(numbers, [first = NumberRun(count).first](label& number) { number += first; });
        numbers = Route(nCopies, std::move(firstCopies)).fetch<label>(numbers);

        Array<label> copies;
        std::ranges::for_each(parts_, [&](const MeshPart& part)
                              { std::ranges::copy(part.addressing.points, std::back_inserter(copies)); });
        numbers = Route(nCopies, std::move(copies)).fetch<label>(numbers);
        auto next = numbers.begin();
        for (MeshPart& part : parts_)
        {
            next =
                std::ranges::copy_n(next, std::ssize(part.addressing.points), part.addressing.points.begin())
                    .in;
        }
    }

    std::vector<MeshPart>& parts_;
    int firstPart_;
    WholeShape shape_;
    std::vector<SharedFace> shared_;

    // Into the list of all ranks' shared faces.
    std::optional<Route> toOwn_;
    std::optional<Route> toPartners_;
};

} // namespace

void PartsSource::addAddressing() const
{
    if (const std::filesystem::path whole = meshFolder(caseFolder()); fileExists(whole / "boundary"))
    {
        throw Error(
            "the processor folders were made in parallel and have no addressing files, so nothing ties them "
            "to {}; move that away, and the whole mesh will be made from them",
            whole.string());
    }
    Info << "The mesh was made in parallel: numbering its cells part by part\n";
    std::vector<MeshPart> parts(folders_.size());
    runEach(static_cast<int>(parts.size()),
            [&](int i) { parts[i].mesh = readPolyMesh(meshFolder(folders_[i])); });
    const PartNumberer numberer(parts, static_cast<int>(sliceOf(nParts_).begin),
                                readPhysicalPatches(meshFolder(firstFolder())));

    ProcessorUpdate update(caseFolder());
    const WriteOptions options = writeOptions();
    runEach(static_cast<int>(parts.size()),
            [&](int i)
            {
                writeProcAddressing(meshFolder(update.path() / folders_[i].filename()), parts[i].addressing,
                                    options);
            });
    update.commit(ProcessorUpdate::Old::merge);
}

} // namespace halocline::decomposition
