#include <fields/FvMesh.hpp>

#include <Pstream/Activity.hpp>
#include <fmt/ranges.h>

#include <mutex>

namespace halocline
{

RegisteredObject::RegisteredObject(const FvMesh& mesh, std::string name)
    : registry_(mesh), key_(std::move(name))
{
    if (!mesh.objects_.emplace(key_, this).second)
    {
        throw Error("the mesh already has a field or model '{}'", key_);
    }
}

RegisteredObject::~RegisteredObject()
{
    registry_.objects_.erase(key_);
}

FvMesh::FvMesh(const MeshPart& part, const Time& time, CaseStore& store, bool reproducible)
    : GhostedMesh(part.mesh, part.addressing, time.comm(), reproducible),
      time_(time),
      store_(store),
      globalBoundaryFaces_(nFaces() - nInternalFaces())
{
    for (label face = files().nInternalFaces; face < std::ssize(files().faces); ++face)
    {
        if (const localIndex index = files().faces[face].index; index >= nInternalFaces())
        {
            globalBoundaryFaces_[index - nInternalFaces()] =
                part.addressing.faces.empty() ? face : std::abs(part.addressing.faces[face]) - 1;
        }
    }
}

std::size_t FvMesh::serviceIndex(std::type_index type)
{
    static std::mutex mutex;
    static std::map<std::type_index, std::size_t> indices;
    const std::lock_guard lock(mutex);
    return indices.try_emplace(type, indices.size()).first->second;
}

void FvMesh::keepService(std::size_t index, std::shared_ptr<void> service) const
{
    services_.resize(std::max(services_.size(), index + 1));
    services_[index] = std::move(service);
}

std::string FvMesh::pathInCase(const std::string& name) const
{
    const bool regional =
        name.starts_with("constant/") || (name.starts_with("system/") && name != "system/controlDict");
    return regional && !region().empty() ? std::string(name).insert(name.find('/'), '/' + region()) : name;
}

Dictionary FvMesh::readDictionary(const std::string& name) const
{
    return time_.dictionaries().read(pathInCase(name));
}

bool FvMesh::hasDictionary(const std::string& name) const
{
    return time_.dictionaries().has(pathInCase(name));
}

DictionaryWatch FvMesh::watchDictionary(const std::string& name, DictionaryWatcher watcher) const
{
    return time_.dictionaries().watch(pathInCase(name), std::move(watcher));
}

bool FvMesh::hasFieldFile(const std::string& name) const
{
    const Activity activity("reading", name);
    const WorldScope ours(comm());
    return store_.hasField(time_.name(), name);
}

FieldFile FvMesh::readFieldFile(const std::string& name) const
{
    const Activity activity("reading", name);
    const WorldScope ours(comm());
    return store_.readField(time_.name(), name);
}

std::vector<std::string> FvMesh::fieldFileNames() const
{
    const WorldScope ours(comm());
    return store_.fieldNames(time_.name());
}

Dictionary FvMesh::readUniform(const std::string& name) const
{
    const WorldScope ours(comm());
    return store_.readUniform(time_.name(), name);
}

std::vector<std::string> FvMesh::objectNames() const
{
    std::vector<std::string> names;
    names.reserve(objects_.size());
    for (const auto& entry : objects_)
    {
        names.push_back(entry.first);
    }
    return names;
}

std::vector<std::string> FvMesh::fieldNames() const
{
    std::vector<std::string> names = objectNames();
    std::erase_if(names,
                  [&](const std::string& name) { return findField<RegisteredField>(name) == nullptr; });
    return names;
}

Error FvMesh::missingObject(const std::string& name) const
{
    return {"this solver has no field or model '{}' of the kind needed; it has {}", name,
            objects_.empty() ? "none" : fmt::format("{}", fmt::join(objectNames(), ", "))};
}

void FvMesh::storeOldTimes()
{
    for (const auto& entry : objects_)
    {
        if (auto* field = dynamic_cast<RegisteredField*>(entry.second))
        {
            field->storeOldTimes();
        }
    }
}

void FvMesh::write()
{
    if (time_.dryRun() || keepsStoredTimes_)
    {
        return;
    }
    const ScopedTimer timer("writing");
    const Activity activity("writing");
    std::vector<FieldFile> files;
    UniformFiles uniform;
    for (const auto& entry : objects_)
    {
        entry.second->appendUniformFiles(uniform);
        if (const auto* field = dynamic_cast<RegisteredField*>(entry.second);
            field != nullptr && field->written_)
        {
            field->appendFiles(files);
        }
    }
    const WorldScope ours(comm());
    store_.writeTime(time_, files, uniform);
}

void FvMesh::writeFields(const std::vector<std::string>& names) const
{
    const Activity activity("writing", names.size() == 1 ? std::string_view(names.front()) : "");
    std::vector<FieldFile> files;
    for (const std::string& name : names)
    {
        lookupField<RegisteredField>(name).appendFiles(files);
    }
    if (!time_.dryRun() && !files.empty())
    {
        const WorldScope ours(comm());
        store_.addFields(time_, files);
    }
}

} // namespace halocline
