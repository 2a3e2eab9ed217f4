#include <utilities/detail/CaseMesh.hpp>

#include <Pstream/reduce.hpp>
#include <decomposition/openCase.hpp>

namespace halocline::utilities
{

std::string regionOption(const Arguments& arguments, const std::string& option)
{
    return arguments.found(option) && arguments.text(option) != "region0" ? arguments.text(option) : "";
}

std::filesystem::path settingsFile(const Arguments& arguments, const std::string& name)
{
    if (!arguments.found("dict"))
    {
        return arguments.caseFolder() / "system" / regionOption(arguments) / name;
    }
    const std::filesystem::path given = arguments.caseFolder() / arguments.text("dict");
    return is_directory(given) ? given / name : given;
}

std::unique_ptr<CaseStore> openRegion(const Arguments& arguments)
{
    std::unique_ptr<CaseStore> store = openCase(arguments.caseFolder());
    store->setRegion(regionOption(arguments));
    return store;
}

Instant selectedTime(const Arguments& arguments, CaseStore& store, const Time& time)
{
    if (!arguments.selectsTimes())
    {
        return store.chooseStart(time);
    }
    const std::vector<Instant> times = arguments.selectTimes(store.times());
    if (times.empty())
    {
        throw Error("{}: no time is selected", arguments.caseFolder().string());
    }
    return times.back();
}

const CaseMesh::Geometry& CaseMesh::geometry() const
{
    return geometry_ ? *geometry_ : geometry_.emplace(meshGeometry(mesh));
}

const PolyPatch& CaseMesh::patchNamed(const PolyPatch& asker, const char* key) const
{
    const auto name = asker.settings.get<std::string>(key);
    const auto found = std::ranges::find(mesh.patches, name, &PolyPatch::name);
    if (found == mesh.patches.end())
    {
        throw asker.settings.error(key, fmt::format("there is no patch '{}'", name));
    }
    return *found;
}

const PolyPatch* CaseMesh::wholePatch(const PolyPatch& patch) const
{
    return patch.isProcessorCyclic() ? &patchNamed(patch, "referPatch")
           : patch.isProcessor()     ? nullptr
                                     : &patch;
}

bool CaseMesh::leads(const PolyPatch& patch) const
{
    const PolyPatch* whole = wholePatch(patch);
    if (whole == nullptr)
    {
        return patch.settings.get<int>("myProcNo") < patch.settings.get<int>("neighbProcNo");
    }
    return !whole->isCyclic() || whole < &patchNamed(*whole, "neighbourPatch");
}

bool CaseMesh::isTurned(label face) const
{
    if (!addressing.faces.empty())
    {
        return addressing.faces[face] < 0;
    }
    if (face < mesh.nInternalFaces() || !UPstream::parRun())
    {
        return false;
    }
    const PolyPatch& patch = *(std::ranges::upper_bound(mesh.patches, face, {}, &PolyPatch::start) - 1);
    return wholePatch(patch) == nullptr && !leads(patch);
}

const CaseMesh::Twins& CaseMesh::twins() const
{
    if (twins_)
    {
        return *twins_;
    }
    // Both sides order their patches by the rank at the other end, and then by the receiver's cyclic.
    std::map<std::pair<int, std::string>, const PolyPatch*> sending;
    std::map<std::pair<int, std::string>, const PolyPatch*> receiving;
    for (const PolyPatch& patch : mesh.patches)
    {
        if (!hasTwins(patch))
        {
            continue;
        }
        const int rank = patch.isProcessor() ? patch.settings.get<int>("neighbProcNo") : UPstream::myProcNo();
        const PolyPatch* cyclic = wholePatch(patch);
        const PolyPatch* partner = cyclic != nullptr ? &patchNamed(*cyclic, "neighbourPatch") : nullptr;
        if (patch.isCyclic() && partner != nullptr && partner->size != patch.size)
        {
            throw patch.settings.error("neighbourPatch",
                                       fmt::format("'{}' has {} faces, but '{}' has {}", patch.name,
                                                   patch.size, partner->name, partner->size));
        }
        sending[{rank, partner != nullptr ? partner->name : ""}] = &patch;
        receiving[{rank, cyclic != nullptr ? cyclic->name : ""}] = &patch;
    }
    std::vector<int> ranks;
    const auto list = [&](const auto& patches)
    {
        std::vector<label> places;
        ranks.clear();
        for (const auto& [key, patch] : patches)
        {
            for (label i = 0; i < patch->size; ++i)
            {
                places.push_back(patch->start + i - mesh.nInternalFaces());
                ranks.push_back(key.first);
            }
        }
        return places;
    };
    std::vector<label> received = list(receiving);
    std::vector<label> sent = list(sending);
    Migration migration(ranks);
    if (migration.nArrivals() != received.size())
    {
        throw Error("the mesh's cyclic or processor patches do not come in pairs");
    }
    return twins_.emplace(Twins{std::move(migration), std::move(sent), std::move(received)});
}

template<class T>
Array<T> CaseMesh::fromTwins(const Array<T>& values, std::size_t width) const
{
    const Twins& all = twins();
    Array<T> sent(all.sent.size() * width);
    for (std::size_t i = 0; i < all.sent.size(); ++i)
    {
        std::copy_n(&values[all.sent[i] * width], width, &sent[i * width]);
    }
    const auto received = all.migration.send(sent, width);
    Array<T> result = values;
    for (std::size_t i = 0; i < all.received.size(); ++i)
    {
        std::copy_n(&received[i * width], width, &result[all.received[i] * width]);
    }
    return result;
}

template Array<scalar> CaseMesh::fromTwins(const Array<scalar>&, std::size_t) const;
template Array<globalLabel> CaseMesh::fromTwins(const Array<globalLabel>&, std::size_t) const;

std::vector<globalLabel> distinctLabels(std::vector<globalLabel> labels)
{
    if (UPstream::parRun())
    {
        const globalLabel highest =
            returnReduce(labels.empty() ? 0 : std::ranges::max(labels), maxOp<globalLabel>());
        std::vector<int> homes(labels.size());
        std::ranges::transform(labels, homes.begin(),
                               [run = highest / UPstream::nProcs() + 1](globalLabel item)
                               { return static_cast<int>(item / run); });
        migrate(labels, homes);
    }
    if (!std::ranges::is_sorted(labels))
    {
        std::ranges::sort(labels);
    }
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    return labels;
}

} // namespace halocline::utilities
