#include <decomposition/detail/fields/FieldSlice.hpp>

#include <Pstream/collectives.hpp>
#include <mesh/MeshFiles.hpp>

#include <bit>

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

/// For each of this rank's pieces, the one item that it and all ranks' have, to the bit; or else nothing.
/// Labels are never written as uniform. One reduction finds the highest bits and the lowest.
std::vector<std::optional<NumberList>> findUniform(const std::vector<NumberList>& pieces)
{
    using Bits = std::conditional_t<sizeof(scalar) == 4, std::uint32_t, std::uint64_t>;
    std::vector<Bits> bounds;
    for (const NumberList& piece : pieces)
    {
        const bool uniform = !piece.holdsLabels() && piece.isUniform();
        const Bits otherwise = piece.size() == 0 ? 0 : ~Bits{0};
        for (int i = 0; i < piece.components(); ++i)
        {
            const Bits bits = uniform ? std::bit_cast<Bits>(piece.scalars()[i]) : 0;
            bounds.insert(bounds.end(), {uniform ? bits : otherwise, uniform ? ~bits : otherwise});
        }
    }
    if (UPstream::nProcs() > 1)
    {
        reduce(std::span(bounds), maxOp<Bits>());
    }
    std::vector<std::optional<NumberList>> found;
    auto next = bounds.begin();
    for (const NumberList& piece : pieces)
    {
        Array<scalar> item;
        bool same = true;
        for (int i = 0; i < piece.components(); ++i, next += 2)
        {
            same = same && next[0] == ~next[1];
            item.push_back(std::bit_cast<scalar>(next[0]));
        }
        found.push_back(same ? std::optional(NumberList(piece.type(), std::move(item))) : std::nullopt);
    }
    return found;
}

/// OpenFOAM writes no jump on the faces of a cyclic patch that it has cut between parts.
bool hasLostJump(const Contribution& contribution, const std::string& path)
{
    return contribution.shared && (path == "jump" || path == "jump0") && !contribution.entry.found(path);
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

/// One list of the whole field, which goes into a pool.
struct JoinedList
{
    const FieldSection* section;
    std::string path;
    PatchLists::Place place;
};

/// Adds this rank's values for one list, with the item of its pool that each belongs to.
template<class T>
void appendValues(const JoinedList& list, bool oriented, Array<label>& items, Array<T>& components)
{
    const FieldSection& section = *list.section;
    const std::string& path = list.path;
    const ItemType type = list.place.type;
    const std::size_t width = componentsOf(type);
    for (const Contribution& contribution : section.contributions)
    {
        const std::size_t first = components.size();
        if (!hasLostJump(contribution, path))
        {
            valuesIn(contribution, path, type)
                .appendTo(components, static_cast<label>(contribution.items.size()));
        }
        else if (section.model && section.model->getOr<std::string>("type", "") == "fixedJump")
        {
            throw contribution.entry.error(fmt::format(
                "OpenFOAM has cut a fixedJump between parts, and kept no jump in '{}'. Decompose the whole "
                "case again, with our decomposePar or with the patch in preservePatches",
                contribution.entry.name()));
        }
        else
        {
            // The other types work their jump out before each solve.
            components.resize(first + contribution.items.size() * width, 0);
        }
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
                items.push_back(list.place.start + (wholeFace(address) - section.start));
            }
        }
        components.resize(items.size() * width);
    }
}

/// This rank's slice of the pool of one type. Collective.
template<class T>
Array<T> collectPool(std::span<const JoinedList> lists, ItemType type, label size, bool oriented)
{
    std::size_t total = 0;
    for (const JoinedList& list : lists)
    {
        for (const Contribution& contribution : list.section->contributions)
        {
            total += list.place.type == type ? contribution.items.size() : 0;
        }
    }
    Array<label> items;
    Array<T> components;
    items.reserve(total);
    components.reserve(total * componentsOf(type));
    for (const JoinedList& list : lists)
    {
        if (list.place.type == type)
        {
            appendValues(list, oriented, items, components);
        }
    }
    return Route(size, std::move(items)).collect(std::move(components), componentsOf(type));
}

/// Moves the values of some sections into `pools`, and gives their lists in the order of the file.
/// Collective.
std::vector<JoinedList> poolSections(std::span<const FieldSection> sections,
                                     std::span<const Dictionary> models, const FieldKind& kind,
                                     PatchLists& pools)
{
    std::vector<JoinedList> lists;
    for (std::size_t i = 0; i < sections.size(); ++i)
    {
        replaceValues(models[i], kind.type,
                      [&](const ValuesPlace& place, const FieldValues& values)
                      {
                          if (sections[i].size > 0)
                          {
                              lists.push_back({&sections[i], place.path,
                                               pools.add(values.list.type(), sections[i].size)});
                          }
                          return values;
                      });
    }
    for (const ItemType type : pools.types())
    {
        const label size = pools.poolSize(type);
        pools.setSlice(type, type >= ItemType::labels
                                 ? NumberList(collectPool<label>(lists, type, size, false), type)
                                 : NumberList(type, collectPool<scalar>(lists, type, size, kind.oriented)));
    }
    return lists;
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
        sections.push_back({patch.start, patch.isEmpty() ? 0 : patch.size});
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
    PatchLists internal;
    PatchLists onPatches;
    std::vector<NumberList> pieces;
    for (const JoinedList& list : poolSections(std::span(sections).first(1), models, kind, internal))
    {
        pieces.push_back(internal.slice(list.place.type));
    }
    const std::size_t nInternal = pieces.size();
    const std::vector<JoinedList> lists =
        poolSections(std::span(sections).subspan(1), std::span(models).subspan(1), kind, onPatches);
    std::ranges::transform(lists, std::back_inserter(pieces),
                           [&](const JoinedList& list) { return onPatches.piece(list.place); });
    const std::vector<std::optional<NumberList>> uniform = findUniform(pieces);

    std::vector<OnPatch> nonuniform;
    std::size_t next = 0;
    for (int number = 0; number < std::ssize(sections); ++number)
    {
        const auto fill = [&](const ValuesPlace& place, const FieldValues& values)
        {
            const std::size_t i = next++;
            if (const std::optional<NumberList>& item = uniform[i])
            {
                return FieldValues{*item, true};
            }
            if (number > 0)
            {
                nonuniform.push_back({number - 1, place.path, lists[i - nInternal].place});
            }
            return number > 0 ? values : FieldValues{pieces[i]};
        };
        Dictionary entry =
            sections[number].size == 0 ? models[number] : replaceValues(models[number], kind.type, fill);
        number == 0 ? void(field.content.merge(entry))
                    : void(field.content.editDict("boundaryField")
                               .setDict(shape.patches[number - 1].name, std::move(entry)));
    }
    return FieldSlice(std::move(field), std::move(onPatches), std::move(nonuniform));
}

} // namespace halocline::decomposition
