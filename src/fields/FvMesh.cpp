#include <fields/FvMesh.hpp>

namespace halocline
{

RegisteredField::RegisteredField(const FvMesh& mesh, std::string name)
    : registry_(mesh), key_(std::move(name))
{
    if (!mesh.fields_.emplace(key_, this).second)
    {
        throw Error("the mesh already has a field '{}'", key_);
    }
}

RegisteredField::~RegisteredField()
{
    registry_.fields_.erase(key_);
}

FvMesh::FvMesh(const MeshPart& part, const Time& time, CaseStore& store, bool reproducible)
    : GhostedMesh(part.mesh, part.addressing, UPstream::worldComm, reproducible), time_(time), store_(store)
{
}

Dictionary FvMesh::readDictionary(const std::string& name) const
{
    return Dictionary::read(time_.caseFolder() / name);
}

std::vector<std::string> FvMesh::fieldNames() const
{
    std::vector<std::string> names;
    names.reserve(fields_.size());
    for (const auto& entry : fields_)
    {
        names.push_back(entry.first);
    }
    return names;
}

void FvMesh::storeOldTimes()
{
    for (const auto& entry : fields_)
    {
        entry.second->storeOldTimes();
    }
}

void FvMesh::write()
{
    std::vector<FieldFile> files;
    for (const auto& entry : fields_)
    {
        if (entry.second->written_)
        {
            entry.second->appendFiles(files);
        }
    }
    store_.write(time_, files);
}

} // namespace halocline
