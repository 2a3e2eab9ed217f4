#include <mesh/block/detail/Layout.hpp>

#include <algorithm>
#include <limits>

namespace halocline::block
{
namespace
{

void refuseUnsupported(const Dictionary& description)
{
    for (const auto& [key, feature] : {std::pair{"mergePatchPairs", "merging patch pairs"},
                                       std::pair{"faces", "projection of faces onto geometry"}})
    {
        if (description.found(key))
        {
            description.stream(key).readList(
                [feature](TokenStream& item)
                { throw item.error(fmt::format("{} is not supported", feature)); });
        }
    }
    if (description.found("transform"))
    {
        throw description.error("transform", "a coordinate 'transform' of the mesh is not supported");
    }
    if (description.getOr<std::string>("mergeType", "topology") != "topology")
    {
        throw description.error("mergeType", "only 'mergeType topology' is supported");
    }
}

/// A factor that is not positive means no scaling.
Point readScale(const Dictionary& description, std::string_view key)
{
    if (!description.found(key))
    {
        return Point::Ones();
    }
    TokenStream tokens = description.stream(key);
    const Point scale = tokens.peek().isNumber() ? Point::Constant(tokens.read<double>()) : readPoint(tokens);
    tokens.expectEnd();
    return (scale.array() > 0).select(scale, 1.0);
}

void readEach(const Dictionary& description, std::string_view key,
              const std::function<void(TokenStream&)>& readItem)
{
    TokenStream tokens = description.stream(key);
    tokens.readList(readItem);
    tokens.expectEnd();
}

void readEdge(TokenStream& tokens, const Names& vertices, Layout& layout)
{
    const std::string kind = tokens.choose("kind of edge", curveKinds());
    const int start = vertices.read(tokens);
    const int end = vertices.read(tokens);
    if (layout.curves.contains({start, end}) || layout.curves.contains({end, start}))
    {
        throw tokens.error(fmt::format("the edge between vertices {} and {} is given twice", start, end));
    }
    layout.curves[{start, end}] = readCurve(kind, layout.vertices[start], layout.vertices[end], tokens);
}

std::array<Grading, 12> readGradings(TokenStream& tokens)
{
    if (tokens.peek().isWord())
    {
        tokens.choose("grading", {"edgeGrading", "grading", "simpleGrading"});
    }
    std::vector<Grading> given;
    tokens.readList([&](TokenStream& item) { given.push_back(Grading::read(item)); });
    if (given.size() != 1 && given.size() != 3 && given.size() != 12)
    {
        throw tokens.error(fmt::format("a block takes 1, 3 or 12 gradings, not {}", given.size()));
    }
    std::array<Grading, 12> gradings;
    for (std::size_t edge = 0; edge < gradings.size(); ++edge)
    {
        gradings[edge] = given[edge * given.size() / gradings.size()];
    }
    return gradings;
}

Block readBlock(TokenStream& tokens, const Names& vertices)
{
    Block block;
    tokens.choose("block shape", {"hex"});
    block.location = tokens.location();

    std::vector<int> corners;
    tokens.readList([&](TokenStream& item) { corners.push_back(vertices.read(item)); });
    if (corners.size() != block.vertices.size())
    {
        throw tokens.error(fmt::format("a hex takes 8 vertices, not {}", corners.size()));
    }
    std::ranges::copy(corners, block.vertices.begin());
    std::ranges::sort(corners);
    if (const auto twice = std::ranges::adjacent_find(corners); twice != corners.end())
    {
        throw tokens.error(
            fmt::format("vertex {} is used twice: collapsed blocks are not supported", *twice));
    }

    if (tokens.peek().isText())
    {
        block.zone = tokens.read<std::string>();
    }
    block.cells = Index(tokens.read<std::array<int, 3>>().data());
    if (block.cells.minCoeff() < 1)
    {
        throw tokens.error("a block needs at least one cell in each direction");
    }
    block.gradings = readGradings(tokens);
    return block;
}

void numberBlocks(Layout& layout)
{
    // Faces' point labels are the longest list, and are counted with labels too.
    constexpr auto limit = static_cast<double>(std::numeric_limits<label>::max());
    double nCells = 0;
    double nFacePoints = 0;
    for (Block& block : layout.blocks)
    {
        const Eigen::Array3d cells = block.cells.cast<double>();
        nCells += cells.prod();
        nFacePoints += 4 * cells.prod() * ((cells + 1) / cells).sum();
        if (nFacePoints > limit)
        {
            throw block.location.error(fmt::format(
                "{:.0f} cells are past the limit of {}-bit labels, which is about {:.3g} hexahedra{}", nCells,
                8 * sizeof(label), limit / 12, sizeof(label) == 4 ? "; build with HALOCLINE_LABEL64" : ""));
        }
        block.firstCell = layout.nCells;
        block.firstPoint = layout.nUnmergedPoints;
        layout.nCells = static_cast<label>(nCells);
        layout.nUnmergedPoints += static_cast<label>((cells + 1).prod());
    }
}

} // namespace

void Names::declare(TokenStream& tokens)
{
    if (tokens.accept("name") && !numbers_.emplace(tokens.read<std::string>(), size_).second)
    {
        throw tokens.error(fmt::format("this {} name is given twice", kind_));
    }
    ++size_;
}

int Names::read(TokenStream& tokens) const
{
    if (tokens.peek().isWord() && !numbers_.empty())
    {
        const auto name = tokens.read<std::string>();
        if (!numbers_.contains(name))
        {
            throw tokens.error(fmt::format("no {} is named '{}'", kind_, name));
        }
        return numbers_.at(name);
    }
    const int number = tokens.read<int>();
    if (number < 0 || number >= size_)
    {
        throw tokens.error(fmt::format("there is no {} {}; they run from 0 to {}", kind_, number, size_ - 1));
    }
    return number;
}

Layout readLayout(const Dictionary& description)
{
    description.refuseMisspelt({"scale", "prescale", "convertToMeters", "vertices", "blocks", "edges",
                                "boundary", "patches", "defaultPatch"});
    refuseUnsupported(description);

    Layout layout;
    layout.scale =
        readScale(description, "prescale")
            .cwiseProduct(readScale(description, description.found("scale") ? "scale" : "convertToMeters"));

    Names vertices("vertex");
    readEach(description, "vertices",
             [&](TokenStream& tokens)
             {
                 vertices.declare(tokens);
                 if (tokens.accept("project"))
                 {
                     throw tokens.error("projection of vertices onto geometry is not supported");
                 }
                 layout.vertices.push_back(readPoint(tokens));
             });
    if (description.found("edges"))
    {
        readEach(description, "edges", [&](TokenStream& tokens) { readEdge(tokens, vertices, layout); });
    }

    Names blocks("block");
    readEach(description, "blocks",
             [&](TokenStream& tokens)
             {
                 blocks.declare(tokens);
                 layout.blocks.push_back(readBlock(tokens, vertices));
             });
    if (layout.blocks.empty())
    {
        throw description.error("blocks", "there are no blocks");
    }
    numberBlocks(layout);
    readBoundary(description, vertices, blocks, layout);
    return layout;
}

} // namespace halocline::block
