#include <fields/StoredField.hpp>

#include <fields/Economies.hpp>
#include <fields/detail/FieldFiles.hpp>
#include <fields/detail/FieldJumps.hpp>
#include <fields/detail/patchNames.hpp>
#include <io/orientation.hpp>

namespace halocline
{

template<class T, Place Where>
StoredField<T, Where>::StoredField(Field<T, Where> values, const Dimensions& dimensions)
    : Field<T, Where>(std::move(values)), RegisteredField(this->mesh(), this->name())
{
    this->setDimensions(dimensions);
    detail::SearchedMesh::add(this->mesh());
}

template<class T, Place Where>
StoredField<T, Where>::StoredField(const std::string& name, Field<T, Where> values)
    : StoredField(detail::renamed(std::move(values), name))
{
}

template<class T, Place Where>
StoredField<T, Where>::StoredField(Field<T, Where> values)
    : Field<T, Where>(std::move(values)), RegisteredField(this->mesh(), this->name())
{
    setWritten(false);
    detail::SearchedMesh::add(this->mesh());
}

template<class T, Place Where>
void StoredField<T, Where>::takeValues(Field<T, Where>& values)
{
    this->requireMeshOf(values);
    const Quantity& own = this->quantity();
    const Quantity both = matchOf(own.name, "=", own, values.quantity());
    this->setQuantity({own.name, own.dimensions ? own.dimensions : both.dimensions, both.oriented});
    this->swapValues(values);
}

template<class T, Place Where>
void StoredField<T, Where>::relax(scalar factor)
{
    auto* values = reinterpret_cast<scalar*>(this->data());
    const auto* before = reinterpret_cast<const scalar*>(prevIter().data());
    for (std::size_t i = 0, size = this->values().size() * nComponents<T>; i < size; ++i)
    {
        values[i] = before[i] + factor * (values[i] - before[i]);
    }
    if constexpr (std::is_same_v<Field<T, Where>, CellField<scalar>>)
    {
        // A jump is not relaxed with its field.
        if (detail::FieldJumps::of(*this) != nullptr)
        {
            updateGhosts(*this);
        }
    }
}

template<class T, Place Where>
void StoredField<T, Where>::relax()
{
    keepsPrevious_ = true;
    const auto& factorOf = this->mesh().template shared<FieldRelaxation>().factorOf;
    if (const auto factor = factorOf ? factorOf(this->name()) : std::nullopt)
    {
        relax(*factor);
    }
}

template<class T, Place Where>
void StoredField<T, Where>::beginIteration() const
{
    if (keepsPrevious_)
    {
        storePrevIter();
    }
}

template<class T, Place Where>
void StoredField<T, Where>::write() const
{
    this->mesh().writeFields({this->name()});
}

template<class T, Place Where>
const Field<T, Where>& StoredField<T, Where>::oldTime() const
{
    keepsOld_ = true;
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
    checkStep();
    previous_.reset();
    const bool wanted = keepsOld_ || keepsOldOld_ || keepsPrevious_;
    if (std::exchange(hasSeenStep_, true) && !wanted && this->mesh().template shared<Economies>().begun())
    {
        return old_.reset();
    }
    shiftOldTimes();
}

template<class T, Place Where>
void StoredField<T, Where>::shiftOldTimes()
{
    if (keepsOldOld_)
    {
        oldOld_.swap(old_);
    }
    old_ = static_cast<const Field<T, Where>&>(*this);
}

template<class T, Place Where>
void StoredField<T, Where>::readValues(const FieldFile& file)
{
    const auto found = file.content.get<Dimensions>("dimensions");
    if (found != this->dimensions())
    {
        throw file.content.error("dimensions", fmt::format("{} must have dimensions {}, not {}", this->name(),
                                                           this->dimensions(), found));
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
    settings.set("type", where.kind().isConstraint() ? where.type : std::string("calculated"));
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
        files.push_back(detail::toFile(name, values, this->dimensions(), std::move(entries)));
    };
    checkStep();
    append(this->name(), *this, false);
    if constexpr (std::is_same_v<Field<T, Where>, CellField<scalar>>)
    {
        if (const auto* jumps = detail::FieldJumps::of(*this))
        {
            jumps->write(files.back().content.editDict("boundaryField"));
        }
    }
    if (keepsOldOld_)
    {
        append(this->name() + "_0", *old_, true);
    }
}

template<class T>
StoredFaceField<T>::StoredFaceField(const FvMesh& mesh, const std::string& name)
    : StoredFaceField(mesh, mesh.readFieldFile(name))
{
}

template<class T>
StoredFaceField<T>::StoredFaceField(const FvMesh& mesh, const FieldFile& file)
    : StoredField<T, Place::faces>(FaceField<T>(mesh, file.name), file.content.get<Dimensions>("dimensions"))
{
    this->setQuantity({file.name, this->dimensions(), isOriented(file)});
    this->readValues(file);
}

template<class T>
StoredFaceField<T>::StoredFaceField(const std::string& name, const Dimensions& dimensions,
                                    FaceField<T> initial)
    : StoredField<T, Place::faces>(detail::renamed(std::move(initial), name), dimensions)
{
    this->setQuantity({name, dimensions, true});
    if (this->mesh().hasFieldFile(name))
    {
        this->readValues(this->mesh().readFieldFile(name));
    }
}

template<class T>
StoredFaceField<T>& StoredFaceField<T>::operator=(FaceField<T> values)
{
    this->takeValues(values);
    return *this;
}

SurfaceField& SurfaceField::operator=(FaceField<scalar> values)
{
    takeValues(values);
    return *this;
}

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template class StoredField<T, Place::cells>;                                                             \
    template class StoredField<T, Place::faces>;                                                             \
    template class StoredFaceField<T>;
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
