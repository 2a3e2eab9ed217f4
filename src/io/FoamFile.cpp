#include <io/FoamFile.hpp>

#include <io/detail/ListReader.hpp>
#include <io/detail/Parser.hpp>
#include <io/detail/Values.hpp>
#include <io/detail/Writer.hpp>

namespace halocline
{
namespace
{

void expectEndOfFile(detail::Lexer& lexer)
{
    lexer.scanner().accept(';');
    if (const Token token = lexer.next(); token.kind != Token::Kind::end)
    {
        throw lexer.locate(token.line).error(fmt::format("unexpected {} after the list", token.describe()));
    }
}

} // namespace

WriteOptions WriteOptions::from(const Dictionary& controlDict)
{
    WriteOptions options;
    options.binary = controlDict.chooseOr("writeFormat", {"ascii", "binary"}, "ascii") == "binary";
    if (controlDict.found("writeCompression"))
    {
        TokenStream value = controlDict.stream("writeCompression");
        options.compressed =
            value.accept("compressed") || (!value.accept("uncompressed") && value.read<bool>());
        value.expectEnd();
    }
    options.precision = controlDict.getOr("writePrecision", 6);
    if (options.precision < 1)
    {
        throw controlDict.error("writePrecision", "must be at least 1");
    }
    return options;
}

bool fileExists(const std::filesystem::path& path)
{
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) ||
           std::filesystem::is_regular_file(detail::gzipped(path), ignored);
}

std::optional<FileHeader> readHeader(const std::filesystem::path& path)
{
    try
    {
        detail::Lexer lexer(detail::InputFile::start(path, 8192));
        if (auto header = lexer.readHeader(); header || lexer.scanner().rest().size() > 16)
        {
            return header;
        }
    }
    catch (const Error&) // NOLINT(bugprone-empty-catch): a real fault is met again below
    {
    }
    // Long comments may stand before the header.
    return detail::Lexer(std::make_shared<detail::InputFile>(path, Lists::deferred)).readHeader();
}

NumberList readListFile(const std::filesystem::path& path, ItemType type, Lists lists)
{
    detail::Lexer lexer(std::make_shared<detail::InputFile>(path, lists));
    lexer.readHeader();
    NumberList list = detail::readList(lexer.scanner(), type, lists);
    expectEndOfFile(lexer);
    return list;
}

LabelRows readRowsFile(const std::filesystem::path& path, globalLabel begin, globalLabel end)
{
    detail::Lexer lexer(
        std::make_shared<detail::InputFile>(path, begin == 0 && end < 0 ? Lists::loaded : Lists::deferred));
    const auto header = lexer.readHeader();
    const bool compact = header && header->className.find("Compact") != std::string::npos;
    return compact ? detail::readCompactRows(lexer.scanner(), begin, end)
                   : detail::readRows(lexer.scanner(), begin, end);
}

Dictionary readEntriesFile(const std::filesystem::path& path, Lists lists)
{
    detail::Lexer lexer(std::make_shared<detail::InputFile>(path, lists), lists);
    lexer.readHeader();
    const Token first = lexer.next();
    if (!first.is('(') && !(first.isInteger() && lexer.scanner().accept('(')))
    {
        if (first.isInteger() && first.integer == 0)
        {
            return Dictionary(lexer.locate(0));
        }
        throw lexer.locate(first.line).error(fmt::format("expected a list but found {}", first.describe()));
    }
    Dictionary entries = detail::parseDictionary(lexer, ')');
    if (const auto found = std::ssize(entries.entries()); first.isInteger() && first.integer != found)
    {
        throw lexer.locate(first.line)
            .error(detail::wrongCount(first.integer, found) + " with distinct names");
    }
    expectEndOfFile(lexer);
    return entries;
}

void writeDictionary(const std::filesystem::path& path, const Dictionary& content,
                     const WriteOptions& options, const FileHeader& header)
{
    detail::Writer writer(path, options, header);
    writer.entries(content, 0);
    writer.commit();
}

void writeListFile(const std::filesystem::path& path, const NumberList& list, const WriteOptions& options,
                   const FileHeader& header)
{
    detail::Writer writer(path, options, header);
    writer.list(list);
    writer.text("\n");
    writer.commit();
}

void writeRowsFile(const std::filesystem::path& path, std::span<const label> offsets,
                   std::span<const label> values, const WriteOptions& options)
{
    if (options.binary)
    {
        writeCompactRowsFile(path, NumberList::viewOf(offsets), NumberList::viewOf(values), options);
        return;
    }
    detail::Writer writer(path, options, {"faceList"});
    writer.rows(offsets, values);
    writer.commit();
}

void writeCompactRowsFile(const std::filesystem::path& path, const NumberList& offsets,
                          const NumberList& values, const WriteOptions& options)
{
    detail::Writer writer(path, options, {"faceCompactList"});
    writer.list(offsets);
    writer.text("\n");
    writer.list(values);
    writer.commit();
}

void writeEntriesFile(const std::filesystem::path& path, const Dictionary& entries,
                      const WriteOptions& options, const FileHeader& header)
{
    detail::Writer writer(path, options, header);
    writer.text(fmt::format("{}\n(\n", entries.entries().size()));
    writer.entries(entries, 1);
    writer.text(")\n");
    writer.commit();
}

void writeTextFile(const std::filesystem::path& path, std::string_view text)
{
    detail::OutputFile file(path, false);
    file.write(text);
    file.commit();
}

} // namespace halocline
