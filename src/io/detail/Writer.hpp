#pragma once

#include <io/FoamFile.hpp>
#include <io/detail/OutputFile.hpp>

namespace halocline::detail
{

/// Spells dictionaries and lists, into a file piece by piece or into a string.
class Writer
{
public:
    explicit Writer(const WriteOptions& options) : options_(options) {}

    /// Starts a file with its header.
    Writer(const std::filesystem::path& path, const WriteOptions& options, const FileHeader& header);

    void text(std::string_view text) { text_ += text; }
    void entries(const Dictionary& dictionary, int depth);

    /// The count and the items, without `List<T>`.
    void list(const NumberList& list);
    void rows(std::span<const label> offsets, std::span<const label> values);

    void commit();
    std::string takeText() { return std::move(text_); }

private:
    void block(const Dictionary& dictionary, int depth);
    void tokens(const Tokens& tokens, int depth);
    void quoted(std::string_view text);
    void items(const NumberList& list, char separator);
    void raw(const NumberList& list);
    void flush(std::size_t threshold);
    Error notFinite() const;

    WriteOptions options_;
    std::filesystem::path path_;
    std::optional<OutputFile> file_;
    std::string text_;
    std::string_view key_;
};

} // namespace halocline::detail
