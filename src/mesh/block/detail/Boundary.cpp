#include <mesh/block/detail/Layout.hpp>

#include <algorithm>

namespace halocline::block
{
namespace
{

/// A side's vertices in rising order, by which the same side is known in two blocks.
using SideKey = std::array<int, 4>;

SideKey keyOf(const Block& block, int side)
{
    SideKey key{};
    std::ranges::transform(sideCorners[side], key.begin(),
                           [&](int corner) { return block.vertices[corner]; });
    std::ranges::sort(key);
    return key;
}

Index outwardStep(int side)
{
    return Index::Unit(side / 2) * (side % 2 == 0 ? -1 : 1);
}

Joint makeJoint(const Layout& layout, BlockSide from, BlockSide to)
{
    const Block& ours = layout.blocks[from.block];
    const Block& theirs = layout.blocks[to.block];
    const auto theirPlace = [&](int corner)
    {
        return cornerPlace(std::ranges::find(theirs.vertices, ours.vertices[corner]) -
                           theirs.vertices.begin());
    };

    const auto& corners = sideCorners[from.side];
    Joint joint{to.block, {}, -outwardStep(to.side) * outwardStep(from.side).transpose()};
    for (const int corner : {corners[1], corners[3]})
    {
        const Index ourStep = cornerPlace(corner) - cornerPlace(corners[0]);
        const Index theirStep = theirPlace(corner) - theirPlace(corners[0]);
        if (theirStep.squaredNorm() != 1)
        {
            throw ours.location.error(
                fmt::format("blocks {} and {} share four vertices but join them by different edges", to.block,
                            from.block));
        }
        const int ourCells = std::abs(ourStep.dot(ours.cells));
        const int theirCells = std::abs(theirStep.dot(theirs.cells));
        if (ourCells != theirCells)
        {
            throw ours.location.error(fmt::format(
                "block {} has {} cells between vertices {} and {}, but block {} has {}", from.block, ourCells,
                ours.vertices[corners[0]], ours.vertices[corner], to.block, theirCells));
        }
        joint.turn += theirStep * ourStep.transpose();
    }
    joint.origin = theirPlace(corners[0]).cwiseProduct(theirs.cells) -
                   joint.turn * cornerPlace(corners[0]).cwiseProduct(ours.cells);
    return joint;
}

class BoundaryReader
{
public:
    BoundaryReader(const Names& vertices, const Names& blocks, Layout& layout)
        : vertices_(vertices), blocks_(blocks), layout_(layout)
    {
        forEachSide([&](BlockSide side) { joinOrRecord(side); });
    }

    /// An item of `boundary`: name { type ...; faces (...); }
    void readPatch(TokenStream& tokens)
    {
        const auto name = tokens.read<std::string>();
        auto settings = tokens.read<Dictionary>();
        PolyPatch& patch = add(name, settings.get<std::string>("type"), settings.location());
        TokenStream faces = settings.stream("faces");
        readSides(faces);
        faces.expectEnd();
        if (settings.found("inGroups"))
        {
            TokenStream groups = settings.stream("inGroups");
            patch.groups = groups.read<std::vector<std::string>>();
        }
        for (const char* key : {"type", "faces", "inGroups"})
        {
            settings.remove(key);
        }
        patch.settings = std::move(settings);
    }

    /// An item of `patches`: type name (...). One cyclic item holds both halves.
    void readOldPatch(TokenStream& tokens)
    {
        const auto type = tokens.read<std::string>();
        const auto name = tokens.read<std::string>();
        const std::string firstHalf = name + "_half0";
        const std::string secondHalf = name + "_half1";
        add(type == "cyclic" ? firstHalf : name, type, tokens.location());
        readSides(tokens);
        if (type == "cyclic")
        {
            add(secondHalf, type, tokens.location()).settings.set("neighbourPatch", firstHalf);
            BoundaryPatch& first = layout_.boundary.end()[-2];
            const auto middle = first.sides.begin() + std::ssize(first.sides) / 2;
            layout_.boundary.back().sides.assign(middle, first.sides.end());
            first.sides.erase(middle, first.sides.end());
            first.patch.settings.set("neighbourPatch", secondHalf);
        }
    }

    void addDefaultPatch(const Dictionary& settings)
    {
        std::vector<BlockSide> left;
        forEachSide(
            [&](BlockSide side)
            {
                if (use(side).takenBy.empty())
                {
                    left.push_back(side);
                }
            });
        if (left.empty())
        {
            return;
        }
        const auto name = settings.getOr<std::string>("name", "defaultFaces");
        if (find(name) == nullptr)
        {
            add(name, settings.getOr<std::string>("type", "empty"), settings.location());
        }
        std::ranges::copy(left, std::back_inserter(find(name)->sides));
    }

private:
    struct Use
    {
        BlockSide side;

        /// For a message; empty while the side is free.
        std::string takenBy{};
    };

    void forEachSide(const std::function<void(BlockSide)>& visit) const
    {
        for (int block = 0; block < std::ssize(layout_.blocks); ++block)
        {
            for (int side = 0; side < 6; ++side)
            {
                visit({block, side});
            }
        }
    }

    Use& use(BlockSide side) { return uses_.at(keyOf(layout_.blocks[side.block], side.side)); }

    void joinOrRecord(BlockSide side)
    {
        Block& block = layout_.blocks[side.block];
        if (uses_.emplace(keyOf(block, side.side), Use{side}).second)
        {
            return;
        }
        Use& first = use(side);
        if (!first.takenBy.empty())
        {
            throw block.location.error(
                fmt::format("a face of block {} is already {}", side.block, first.takenBy));
        }
        block.joints[side.side] = makeJoint(layout_, side, first.side);
        layout_.blocks[first.side.block].joints[first.side.side] = makeJoint(layout_, first.side, side);
        first.takenBy = fmt::format("between blocks {} and {}", first.side.block, side.block);
    }

    BoundaryPatch* find(const std::string& name)
    {
        const auto found = std::ranges::find_if(layout_.boundary,
                                                [&](const auto& other) { return other.patch.name == name; });
        return found == layout_.boundary.end() ? nullptr : &*found;
    }

    PolyPatch& add(const std::string& name, const std::string& type, const FileLocation& location)
    {
        if (find(name) != nullptr)
        {
            throw location.error(fmt::format("there are two patches named '{}'", name));
        }
        BoundaryPatch& added = layout_.boundary.emplace_back();
        added.location = location;
        added.patch.name = name;
        added.patch.type = type;
        return added.patch;
    }

    /// Four vertices, or (block side).
    Use& readSide(TokenStream& tokens)
    {
        if (tokens.peek(3).is(')') && tokens.accept('('))
        {
            const int block = blocks_.read(tokens);
            const int side = tokens.read<int>();
            tokens.expect(')');
            if (side < 0 || side > 5)
            {
                throw tokens.error(fmt::format("a block has no face {}; they run from 0 to 5", side));
            }
            return use({block, side});
        }
        std::vector<int> given;
        tokens.readList([&](TokenStream& item) { given.push_back(vertices_.read(item)); });
        SideKey key{};
        if (given.size() != key.size())
        {
            throw tokens.error(fmt::format("a face takes 4 vertices, not {}", given.size()));
        }
        std::ranges::partial_sort_copy(given, key);
        if (!uses_.contains(key))
        {
            throw tokens.error(fmt::format("({} {} {} {}) is not a face of any block", given[0], given[1],
                                           given[2], given[3]));
        }
        return uses_.at(key);
    }

    void readSides(TokenStream& tokens)
    {
        BoundaryPatch& patch = layout_.boundary.back();
        tokens.readList(
            [&](TokenStream& item)
            {
                Use& found = readSide(item);
                if (!found.takenBy.empty())
                {
                    throw item.error(
                        fmt::format("a face of patch '{}' is already {}", patch.patch.name, found.takenBy));
                }
                found.takenBy = fmt::format("in patch '{}'", patch.patch.name);
                patch.sides.push_back(found.side);
            });
    }

    const Names& vertices_;
    const Names& blocks_;
    Layout& layout_;
    std::map<SideKey, Use> uses_;
};

/// Fields name these patches by their type, as in `wall { type noSlip; }`.
void addTypeGroup(PolyPatch& patch)
{
    constexpr std::array grouped{"cyclic",   "cyclicACMI",    "cyclicAMI", "cyclicSlip", "empty",
                                 "symmetry", "symmetryPlane", "wall",      "wedge"};
    const auto addIf = [&](bool belongs, const std::string& group)
    {
        if (belongs && std::ranges::count(patch.groups, group) == 0)
        {
            patch.groups.push_back(group);
        }
    };
    addIf(std::ranges::count(grouped, patch.type) > 0, patch.type);
    addIf(patch.type == "mappedWall", "wall");
    addIf(patch.type == "mappedWall" || patch.type == "mappedPatch", "mappedPatch");
}

} // namespace

void readBoundary(const Dictionary& description, const Names& vertices, const Names& blocks, Layout& layout)
{
    BoundaryReader reader(vertices, blocks, layout);
    const bool old = description.found("patches");
    if (old && description.found("boundary"))
    {
        throw description.error("patches", "give either 'boundary' or 'patches', not both");
    }
    if (old || description.found("boundary"))
    {
        TokenStream tokens = description.stream(old ? "patches" : "boundary");
        tokens.readList([&](TokenStream& item) { old ? reader.readOldPatch(item) : reader.readPatch(item); });
        tokens.expectEnd();
    }
    reader.addDefaultPatch(description.subDictOrEmpty("defaultPatch"));
    for (BoundaryPatch& boundary : layout.boundary)
    {
        addTypeGroup(boundary.patch);
    }
}

} // namespace halocline::block
