#include <decomposition/detail/FieldSlice.hpp>

#include <Pstream/collectives.hpp>
#include <mesh/MeshFiles.hpp>

namespace halocline::decomposition
{
namespace
{

/// One part's cells or faces of one list of the whole field, with the entry that holds their values.
struct Contribution
{
    Dictionary entry;

    /// Cells, or addresses of faces.
    std::span<const label> items;

    /// On a processor patch, which has `value` alone.
    bool shared = false;
};

/// The internal values or one patch of the whole field.
struct FieldSection
{
    label start = 0;
    label size = 0;
    bool onFaces = true;
    std::vector<Contribution> contributions{};

    /// The entry of this rank's first part that has faces here, or else of its first part.
    std::optional<Dictionary> model{};
    bool modelHasItems = false;

    void add(const Dictionary& entry, std::span<const label> items)
    {
        if (!model || (!modelHasItems && !items.empty()))
        {
            model = entry;
            modelHasItems = !items.empty();
        }
        if (!items.empty() && size > 0)
        {
            contributions.push_back({entry, items});
        }
    }
};

FieldValues noValues(const ValuesPlace& /*place*/, const FieldValues& values)
{
    return {values.list.slice(0, 0)};
}

/// Gives every rank the same entries to fill in, with empty lists where values belong.
std::vector<Dictionary> agreeOnModels(const std::vector<FieldSection>& sections, ItemType type)
{
    const int nRanks = UPstream::nProcs();
    const auto modelOf = [&](const FieldSection& section)
    { return section.size == 0 ? *section.model : replaceValues(*section.model, type, noValues); };
    std::vector<Dictionary> models;
    if (nRanks == 1)
    {
        std::ranges::transform(sections, std::back_inserter(models), modelOf);
        return models;
    }

    std::vector<int> choosers(sections.size());
    std::ranges::transform(sections, choosers.begin(), [&](const FieldSection& section)
                           { return section.modelHasItems ? UPstream::myProcNo() : nRanks; });
    reduce(std::span(choosers), minOp<int>());
    Dictionary chosen;
    for (std::size_t i = 0; i < sections.size(); ++i)
    {
        if (choosers[i] % nRanks == UPstream::myProcNo())
        {
            chosen.setDict(fmt::format("section{}", i), modelOf(sections[i]));
        }
    }
    const Dictionary all = Dictionary::parse(returnReduce(chosen.toString(), std::plus<std::string>()));
    for (std::size_t i = 0; i < sections.size(); ++i)
    {
        models.push_back(all.subDict(fmt::format("section{}", i)));
    }
    return models;
}

/// Turns this rank's slice into one value if all ranks' items have the same bits.
FieldValues collapseIfUniform(const NumberList& slice)
{
    const bool alone = UPstream::nProcs() == 1;
    std::vector<scalar> first(slice.components());
    std::copy_n(slice.scalars().begin(), slice.size() > 0 ? first.size() : 0, first.begin());
    if (!alone)
    {
        Pstream::broadcast(std::span(first));
    }
    const bool same =
        slice.size() == 0 ||
        (slice.isUniform() && std::ranges::equal(std::as_bytes(std::span(first)),
                                                 std::as_bytes(slice.scalars().first(first.size()))));
    if (alone ? same : returnReduce(same, andOp<bool>()))
    {
        return {NumberList(slice.type(), Array<scalar>(first.begin(), first.end())), true};
    }
    return {slice};
}

FieldValues valuesIn(const Contribution& contribution, const std::string& path, ItemType type)
{
    const std::string wanted = contribution.shared && path == "internalField" ? "value" : path;
    std::optional<FieldValues> found;
    replaceValues(contribution.entry, type,
                  [&](const ValuesPlace& place, const FieldValues& values)
                  {
                      if (place.path == wanted && values.list.type() == type)
                      {
                          place.requireSize(values, static_cast<label>(contribution.items.size()));
                          found = values.list.isDeferred()
                                      ? FieldValues{values.list.slice(0, values.list.size())}
                                      : values;
                      }
                      return values;
                  });
    if (!found)
    {
        throw contribution.entry.error(fmt::format("'{}' needs {} values under '{}', as other parts have",
                                                   contribution.entry.name(), nameOf(type), wanted));
    }
    return *found;
}

/// All of this rank's values for one list, with the item of the whole list that each belongs to.
template<class T>
Array<T> collectValues(const FieldSection& section, const std::string& path, ItemType type, bool oriented)
{
    const std::size_t width = componentsOf(type);
    std::size_t total = 0;
    for (const Contribution& contribution : section.contributions)
    {
        total += contribution.items.size();
    }
    Array<label> items;
    Array<T> components;
    items.reserve(total);
    components.reserve(total * width);
    for (const Contribution& contribution : section.contributions)
    {
        const std::size_t first = components.size();
        valuesIn(contribution, path, type)
            .appendTo(components, static_cast<label>(contribution.items.size()));
        if (!section.onFaces)
        {
            items.insert(items.end(), contribution.items.begin(), contribution.items.end());
            continue;
        }
        // A face between parts counts from its owner's side. Renumbering may flip a face inside a part.
        for (std::size_t i = 0; i < contribution.items.size(); ++i)
        {
            const label address = contribution.items[i];
            if (address > 0 || !contribution.shared)
            {
                for (std::size_t k = 0; k < width; ++k)
                {
                    const T value = components[first + i * width + k];
                    components[items.size() * width + k] = address < 0 && oriented ? -value : value;
                }
                items.push_back(wholeFace(address) - section.start);
            }
        }
        components.resize(items.size() * width);
    }
    return Route(section.size, std::move(items)).collect(std::move(components), width);
}

Dictionary joinSection(const FieldSection& section, const Dictionary& model, const FieldKind& kind)
{
    if (section.size == 0)
    {
        return model;
    }
    return replaceValues(
        model, kind.type,
        [&](const ValuesPlace& place, const FieldValues& values)
        {
            const ItemType type = values.list.type();
            return values.list.holdsLabels()
                       ? FieldValues{NumberList(collectValues<label>(section, place.path, type, false), type)}
                       : collapseIfUniform(
                             {type, collectValues<scalar>(section, place.path, type, kind.oriented)});
        });
}

/// The name, class and other entries of part 0's field, on every rank.
FieldFile agreeOnHead(std::span<const FieldFile> fields)
{
    FieldFile head = fields.empty() ? FieldFile() : FieldKind(fields.front()).headOf(fields.front());
    if (UPstream::nProcs() > 1)
    {
        std::vector<std::string> texts{head.name, head.className, head.content.toString()};
        Pstream::broadcast(texts);
        head = {texts[0], texts[1], Dictionary::parse(texts[2], texts[0])};
    }
    return head;
}

/// The internal section, and then one for each patch.
std::vector<FieldSection> sectionsOf(std::span<const FieldFile> fields, std::span<const PartMap> parts,
                                     const WholeShape& shape, const FieldKind& kind)
{
    std::vector<FieldSection> sections{{0, kind.onFaces ? shape.nInternalFaces : shape.nCells, kind.onFaces}};
    for (std::size_t number = 0; kind.hasBoundary && number < shape.patches.size(); ++number)
    {
        const PolyPatch& patch = shape.patches[number];
        sections.push_back({patch.start, patch.type == "empty" ? 0 : patch.size});
    }
    for (std::size_t i = 0; i < parts.size(); ++i)
    {
        const PartMap& part = parts[i];
        sections[0].add(kind.internalOf(fields[i]), kind.onFaces
                                                        ? std::span(part.faces).first(part.nInternalFaces)
                                                        : std::span(part.cells));
        for (std::size_t number = 0; kind.hasBoundary && number < part.patches.size(); ++number)
        {
            const PolyPatch& patch = part.patches[number];
            const int source = sourcePatch(patch, shape);
            const Dictionary entry = patchEntry(fields[i].content.subDict("boundaryField"), patch);
            if (!patch.isProcessor())
            {
                sections[source + 1].add(entry, part.facesOf(patch));
            }
            else if (patch.size > 0 && (kind.onFaces || source >= 0))
            {
                sections[source + 1].contributions.push_back({entry, part.facesOf(patch), true});
            }
        }
    }
    return sections;
}

} // namespace

FieldSlice FieldSlice::join(std::span<const FieldFile> fields, std::span<const PartMap> parts,
                            const WholeShape& shape)
{
    FieldFile field = agreeOnHead(fields);
    for (const FieldFile& part : fields)
    {
        if (part.className != field.className)
        {
            throw part.content.error(
                fmt::format("this is a {}, but processor0 has a {}", part.className, field.className));
        }
    }
    const FieldKind kind(field);
    const std::vector<FieldSection> sections = sectionsOf(fields, parts, shape, kind);
    const std::vector<Dictionary> models = agreeOnModels(sections, kind.type);
    field.content.merge(joinSection(sections[0], models[0], kind));
    for (std::size_t number = 1; number < sections.size(); ++number)
    {
        field.content.editDict("boundaryField")
            .setDict(shape.patches[number - 1].name, joinSection(sections[number], models[number], kind));
    }
    return FieldSlice(std::move(field));
}

} // namespace halocline::decomposition
