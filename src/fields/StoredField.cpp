#include <fields/StoredField.hpp>

#include <fields/detail/FieldFiles.hpp>

namespace halocline
{

template<class T, Place Where>
StoredField<T, Where>::StoredField(Field<T, Where> values, const Dimensions& dimensions)
    : Field<T, Where>(std::move(values)), RegisteredField(this->mesh(), this->name()), dimensions_(dimensions)
{
}

template<class T, Place Where>
const Field<T, Where>& StoredField<T, Where>::oldTime() const
{
    if (!old_)
    {
        old_.emplace(*this);
    }
    return *old_;
}

template<class T, Place Where>
const Field<T, Where>* StoredField<T, Where>::oldOldTime() const
{
    oldTime();
    keepsOldOld_ = true;
    return oldOld_ ? &*oldOld_ : nullptr;
}

template<class T, Place Where>
void StoredField<T, Where>::storeOldTimes()
{
    if (!old_)
    {
        return;
    }
    if (keepsOldOld_)
    {
        oldOld_ = std::move(old_);
    }
    old_ = *this;
}

template<class T, Place Where>
void StoredField<T, Where>::readValues(const FieldFile& file)
{
    const auto found = file.content.get<Dimensions>("dimensions");
    if (found != dimensions_)
    {
        throw file.content.error("dimensions", fmt::format("{} must have dimensions {}, not {}", this->name(),
                                                           dimensions_, found));
    }
    detail::readFromFile(file, *this);
    if (this->mesh().hasFieldFile(this->name() + "_0"))
    {
        detail::readFromFile(this->mesh().readFieldFile(this->name() + "_0"), old_.emplace(*this));
        keepsOldOld_ = true;
    }
}

template<class T, Place Where>
Dictionary StoredField<T, Where>::patchSettings(std::size_t patch) const
{
    const Patch& where = this->mesh().patches()[patch];
    Dictionary settings;
    settings.set("type", where.isSymmetry() ? where.type : std::string("calculated"));
    return settings;
}

template<class T, Place Where>
bool StoredField<T, Where>::writesValueOn(std::size_t /*patch*/) const
{
    return true;
}

template<class T, Place Where>
void StoredField<T, Where>::appendFiles(std::vector<FieldFile>& files) const
{
    const auto append = [&](const std::string& name, const Field<T, Where>& values, bool everyValue)
    {
        std::vector<Dictionary> entries;
        for (std::size_t patch = 0; patch < this->mesh().patches().size(); ++patch)
        {
            Dictionary& entry = entries.emplace_back(patchSettings(patch));
            if (everyValue || writesValueOn(patch))
            {
                entry.setField("value", values.on(this->mesh().patches()[patch]));
            }
        }
        files.push_back(detail::toFile(name, values, dimensions_, std::move(entries)));
    };
    append(this->name(), *this, false);
    if (keepsOldOld_)
    {
        append(this->name() + "_0", *old_, true);
    }
}

template class StoredField<scalar, Place::cells>;
template class StoredField<vector, Place::cells>;
template class StoredField<scalar, Place::faces>;

SurfaceField::SurfaceField(const std::string& name, const Dimensions& dimensions, FaceField<scalar> initial)
    : StoredField(detail::renamed(std::move(initial), name), dimensions)
{
    if (mesh().hasFieldFile(name))
    {
        readValues(mesh().readFieldFile(name));
    }
}

SurfaceField& SurfaceField::operator=(FaceField<scalar> values)
{
    swapValues(values);
    return *this;
}

} // namespace halocline
