#pragma once

#include <Pstream/scopes.hpp>
#include <mesh/CaseStore.hpp>
#include <mesh/GhostedMesh.hpp>

#include <map>
#include <memory>
#include <typeindex>

namespace halocline
{

class FvMesh;

/// A field or a model that its mesh knows by name for as long as it lives. Nothing here is collective.
class RegisteredObject
{
public:
    /// Throws if the name is taken.
    RegisteredObject(const FvMesh& mesh, std::string name);
    RegisteredObject(const RegisteredObject&) = delete;
    RegisteredObject& operator=(const RegisteredObject&) = delete;
    virtual ~RegisteredObject();

private:
    friend FvMesh;

    /// Adds what a restart needs besides fields, the same on all ranks. FvMesh::readUniform gives it back.
    virtual void appendUniformFiles(UniformFiles& /*files*/) const {}

    const FvMesh& registry_;
    std::string key_;
};

/// A named field that its mesh knows: others can look it up, and it is written with each time.
class RegisteredField : public RegisteredObject
{
public:
    /// Enters the mesh's registry. Not collective.
    RegisteredField(const FvMesh& mesh, std::string name) : RegisteredObject(mesh, std::move(name)) {}

    /// Whether the field is written with each time, as it is at first.
    void setWritten(bool written) { written_ = written; }

    /// Says that a further iteration begins within the step, to which the field may be relaxed back.
    virtual void beginIteration() const {}

private:
    friend FvMesh;

    virtual void storeOldTimes() = 0;
    virtual void appendFiles(std::vector<FieldFile>& files) const = 0;

    bool written_ = true;
};

/// A rank's mesh together with its case: the clock, the files, and the fields and models on it.
class FvMesh : public GhostedMesh
{
public:
    /// Collective over the ranks of `time`. `time` and `store` must outlive the mesh, and the mesh its
    /// fields.
    FvMesh(const MeshPart& part, const Time& time, CaseStore& store, bool reproducible);
    FvMesh(const FvMesh&) = delete;
    FvMesh& operator=(const FvMesh&) = delete;

    /// The run's time. Not collective.
    const Time& time() const { return time_; }

    /// Empty for the default region. Not collective.
    const std::string& region() const { return store_.region(); }

    /// A boundary face's number in the whole mesh, or in this rank's files if it has no addressing.
    /// Not collective.
    label globalBoundaryFace(localIndex face) const { return globalBoundaryFaces_[face - nInternalFaces()]; }

    /// Until the result goes, the log's lines bear this mesh's name, if it has been given one. Not
    /// collective.
    [[nodiscard]] LogScope logScope() const { return {comm(), logName_}; }

    /// Names the mesh in a log that it shares with others. Not collective.
    void setLogName(std::string name) { logName_ = std::move(name); }

    /// Reads a file of the case, such as "system/fvSchemes", from the region's folder. Not collective.
    Dictionary readDictionary(const std::string& name) const;

    /// Whether readDictionary() would find it. Not collective.
    bool hasDictionary(const std::string& name) const;

    /// Gives `watcher` each later version of such a file, while the result is kept. Call it on all ranks.
    [[nodiscard]] DictionaryWatch watchDictionary(const std::string& name, DictionaryWatcher watcher) const;

    /// Collective. Both look in the present time's folder.
    bool hasFieldFile(const std::string& name) const;

    /// Collective. Throws if the present time's folder lacks it.
    FieldFile readFieldFile(const std::string& name) const;

    /// Collective. The fields in the present time's folder, sorted.
    std::vector<std::string> fieldFileNames() const;

    /// Collective. A file of the present time's `uniform` folder; empty if there is none.
    Dictionary readUniform(const std::string& name) const;

    /// The registered fields. Not collective.
    std::vector<std::string> fieldNames() const;

    /// The names, sorted, of the registered fields and models. Not collective.
    std::vector<std::string> objectNames() const;

    /// Null if there is no field or model of that name and type. Not collective.
    template<class Type>
    Type* findObject(const std::string& name) const
    {
        const auto found = objects_.find(name);
        return found == objects_.end() ? nullptr : dynamic_cast<Type*>(found->second);
    }

    /// The first by name that has this type, or null. Not collective.
    template<class Type>
    Type* findObject() const
    {
        for (const auto& entry : objects_)
        {
            if (auto* object = dynamic_cast<Type*>(entry.second))
            {
                return object;
            }
        }
        return nullptr;
    }

    /// As findObject, but throws, listing what there is. Not collective.
    template<class Type>
    Type& lookupObject(const std::string& name) const
    {
        if (auto* object = findObject<Type>(name))
        {
            return *object;
        }
        throw missingObject(name);
    }

    /// Null if there is no field of that name and type.
    template<class FieldType>
    const FieldType* findField(const std::string& name) const
    {
        return findObject<const FieldType>(name);
    }

    /// The same, but throws where findField() gives null.
    template<class FieldType>
    const FieldType& lookupField(const std::string& name) const
    {
        return lookupObject<const FieldType>(name);
    }

    /// The one `Service(mesh)` of this mesh, made on first use. Collective if that constructor is.
    template<class Service>
    Service& shared() const
    {
        // Kernels ask for each block, so the search by type is made once in a program.
        static const std::size_t index = serviceIndex(typeid(Service));
        if (index >= services_.size() || !services_[index])
        {
            keepService(index, std::make_shared<Service>(*this));
        }
        return *static_cast<Service*>(services_[index].get());
    }

    /// Makes each field's present values its old ones. Call it once as a step begins.
    void storeOldTimes();

    /// Collective. Writes the registered fields at the present time.
    void write();

    /// Makes write() do nothing from now on, for a program that only looks at stored times. Not collective.
    void keepStoredTimes() { keepsStoredTimes_ = true; }

    /// Collective. Adds these registered fields to the present time's folder, whatever their setWritten().
    void writeFields(const std::vector<std::string>& names) const;

private:
    friend RegisteredObject;

    static std::size_t serviceIndex(std::type_index type);
    void keepService(std::size_t index, std::shared_ptr<void> service) const;
    std::string pathInCase(const std::string& name) const;
    Error missingObject(const std::string& name) const;

    const Time& time_;
    CaseStore& store_;
    Array<label> globalBoundaryFaces_;
    std::string logName_;
    bool keepsStoredTimes_ = false;
    mutable std::map<std::string, RegisteredObject*> objects_;
    mutable std::vector<std::shared_ptr<void>> services_;
};

} // namespace halocline
