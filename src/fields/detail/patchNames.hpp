#pragma once

#include <Pstream/Activity.hpp>
#include <Pstream/diagnosis.hpp>
#include <fields/Field.hpp>

// A span from Field::on does not know its patch. With -check, a reduction finds that out from its address.
namespace halocline::detail
{

/// Lists a mesh among those that are searched, for as long as it lives.
class SearchedMesh
{
public:
    explicit SearchedMesh(const FvMesh& mesh) : mesh_(&mesh) { all().push_back(mesh_); }
    SearchedMesh(const SearchedMesh&) = delete;
    SearchedMesh& operator=(const SearchedMesh&) = delete;
    ~SearchedMesh() { std::erase(all(), mesh_); }

    static void add(const FvMesh& mesh)
    {
        if (checking())
        {
            mesh.shared<SearchedMesh>();
        }
    }

    /// Empty without the checker.
    static std::vector<const FvMesh*>& all();

private:
    const FvMesh* mesh_;
};

/// The patch on which a field has these values. Those of which this rank has no face may start at one
/// address, and are then listed before a question mark.
template<class T, Place Where>
std::string patchOfValues(const Field<T, Where>* field, std::span<const T> values)
{
    if (field == nullptr || field->data() == nullptr)
    {
        return {};
    }
    std::string names;
    int count = 0;
    for (const Patch& patch : field->mesh().patches())
    {
        if (const std::span<const T> on = field->on(patch);
            on.data() == values.data() && on.size() == values.size())
        {
            names += (count++ == 0 ? "" : " or ") + patch.name;
        }
    }
    return count > 1 ? names + '?' : names;
}

/// The activity of a reduction, with the field and the patch if the values are a stored field's on one.
template<class T>
Activity reductionOf(std::string_view operation, std::span<const T> values)
{
    if constexpr (!std::is_integral_v<T>)
    {
        for (const FvMesh* mesh : SearchedMesh::all())
        {
            if (std::ranges::none_of(mesh->patches(), [&](const Patch& patch)
                                     { return std::cmp_equal(patch.size, values.size()); }))
            {
                continue;
            }
            for (const std::string& name : mesh->objectNames())
            {
                const std::string patch = patchOfValues(mesh->findField<CellField<T>>(name), values) +
                                          patchOfValues(mesh->findField<FaceField<T>>(name), values);
                if (!patch.empty())
                {
                    return Activity(operation, name, patch);
                }
            }
        }
    }
    return Activity(operation);
}

} // namespace halocline::detail
