#include <io/FieldFile.hpp>

#include <io/detail/Parser.hpp>

#include <algorithm>
#include <cctype>

namespace halocline
{
namespace
{

bool isBackupName(std::string_view name)
{
    static constexpr std::string_view endings[] = {"~",    "#",     ".bak", ".BAK", ".backup",
                                                   ".old", ".orig", ".org", ".rej", ".save",
                                                   ".swp", ".tmp",  ".foam"};
    return name.starts_with('.') || name.find(' ') != std::string_view::npos ||
           name.find(".~") != std::string_view::npos ||
           std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

/// A file that ends before its header does is taken for a field, so that reading it names the damage.
bool looksLikeField(const std::filesystem::path& path)
{
    try
    {
        if (const auto header = readHeader(path))
        {
            return FieldClass::of(header->className).has_value();
        }
        detail::Lexer lexer(detail::InputFile::start(path, 8192));
        lexer.scanner().skipSpace();
        return std::string_view("FoamFile").starts_with(lexer.scanner().rest());
    }
    catch (const Error&)
    {
        return true;
    }
}

} // namespace

FieldFile FieldFile::read(const std::filesystem::path& path, Lists lists)
{
    detail::Lexer lexer(std::make_shared<detail::InputFile>(path, lists), lists);
    const auto header = lexer.readHeader();
    if (!header)
    {
        throw lexer.scanner().error(
            lexer.scanner().rest().empty()
                ? "the file is empty or cut short"
                : "the FoamFile header is missing, or the file is not ASCII or UTF-8 text");
    }
    const auto kind = FieldClass::of(header->className);
    if (!kind)
    {
        throw lexer.locate(0).error(fmt::format(
            "the header's class '{}' is no field class, such as volScalarField", header->className));
    }
    FieldFile field{path.filename().string(), header->className, detail::parseDictionary(lexer)};
    for (const char* key : {"dimensions", kind->internalOnly ? "value" : "internalField",
                            kind->internalOnly ? "value" : "boundaryField"})
    {
        field.content.stream(key);
    }
    return field;
}

void FieldFile::write(const std::filesystem::path& folder, const WriteOptions& options) const
{
    writeDictionary(folder / name, content, options, {className});
}

std::optional<FieldClass> FieldClass::of(std::string_view className)
{
    for (const Place place : {Place::cells, Place::faces, Place::points})
    {
        for (const ItemType type : {ItemType::scalars, ItemType::vectors, ItemType::sphericalTensors,
                                    ItemType::symmTensors, ItemType::tensors})
        {
            const FieldClass candidate{place, type, className.ends_with("::Internal")};
            if (candidate.name() == className)
            {
                return candidate;
            }
        }
    }
    return std::nullopt;
}

std::string FieldClass::name() const
{
    const std::string_view item = nameOf(type);
    return fmt::format("{}{}{}Field{}",
                       place == Place::cells   ? "vol"
                       : place == Place::faces ? "surface"
                                               : "point",
                       static_cast<char>(std::toupper(item[0])), item.substr(1),
                       internalOnly ? "::Internal" : "");
}

std::vector<std::string> listFields(const std::filesystem::path& folder)
{
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(folder, ignored))
    {
        const auto& path = file.path();
        const std::string name = (path.extension() == ".gz" ? path.stem() : path.filename()).string();
        if (file.is_regular_file(ignored) && !isBackupName(name) && looksLikeField(path))
        {
            names.push_back(name);
        }
    }
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

} // namespace halocline
