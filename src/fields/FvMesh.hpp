#pragma once

#include <mesh/CaseStore.hpp>
#include <mesh/GhostedMesh.hpp>

#include <map>
#include <memory>
#include <typeindex>

namespace halocline
{

class FvMesh;

/// A named field that its mesh knows: others can look it up, and it is written with each time.
class RegisteredField
{
public:
    RegisteredField(const FvMesh& mesh, std::string name);
    RegisteredField(const RegisteredField&) = delete;
    RegisteredField& operator=(const RegisteredField&) = delete;
    virtual ~RegisteredField();

    /// Whether the field is written with each time, as it is at first.
    void setWritten(bool written) { written_ = written; }

private:
    friend FvMesh;

    virtual void storeOldTimes() = 0;
    virtual void appendFiles(std::vector<FieldFile>& files) const = 0;

    const FvMesh& registry_;
    std::string key_;
    bool written_ = true;
};

/// A rank's mesh together with its case: the clock, the files and the fields that live on it.
class FvMesh : public GhostedMesh
{
public:
    /// Collective. `time` and `store` must outlive the mesh, and the mesh its fields.
    FvMesh(const MeshPart& part, const Time& time, CaseStore& store, bool reproducible);
    FvMesh(const FvMesh&) = delete;
    FvMesh& operator=(const FvMesh&) = delete;

    const Time& time() const { return time_; }

    /// Reads a file of the case, such as "system/fvSchemes".
    Dictionary readDictionary(const std::string& name) const;

    /// Collective. Both look in the present time's folder.
    bool hasFieldFile(const std::string& name) const { return store_.hasField(time_.name(), name); }
    FieldFile readFieldFile(const std::string& name) const { return store_.readField(time_.name(), name); }

    std::vector<std::string> fieldNames() const;

    /// Null if there is no field of that name and type.
    template<class FieldType>
    const FieldType* findField(const std::string& name) const
    {
        const auto found = fields_.find(name);
        return found == fields_.end() ? nullptr : dynamic_cast<const FieldType*>(found->second);
    }

    template<class FieldType>
    const FieldType& lookupField(const std::string& name) const
    {
        if (const auto* field = findField<FieldType>(name))
        {
            return *field;
        }
        throw Error("this solver has no field '{}' of the kind needed", name);
    }

    /// The one `Service(mesh)` of this mesh, made on first use. Collective if that constructor is.
    template<class Service>
    Service& shared() const
    {
        std::shared_ptr<void>& service = services_[typeid(Service)];
        if (!service)
        {
            service = std::make_shared<Service>(*this);
        }
        return *static_cast<Service*>(service.get());
    }

    /// Makes each field's present values its old ones. Call it once as a step begins.
    void storeOldTimes();

    /// Collective. Writes the registered fields at the present time.
    void write();

private:
    friend RegisteredField;

    const Time& time_;
    CaseStore& store_;
    mutable std::map<std::string, RegisteredField*> fields_;
    mutable std::map<std::type_index, std::shared_ptr<void>> services_;
};

} // namespace halocline
