#pragma once

#include <io/FoamFile.hpp>
#include <io/detail/Scanner.hpp>

namespace halocline::detail
{

/// Cuts a file into tokens. Macros and directives come out as words that begin with '$' or '#'.
class Lexer
{
public:
    explicit Lexer(const std::shared_ptr<const InputFile>& file, Lists lists = Lists::loaded);

    /// Reads the FoamFile header if one comes next, and from then on follows its format and arch.
    std::optional<FileHeader> readHeader();

    Token next();

    /// The text between the `open` that comes next and the `close` that pairs with it.
    std::string readEnclosed(char open, char close);

    Scanner& scanner() { return scanner_; }
    Lists lists() const { return lists_; }
    FileLocation locate(int line) const { return {scanner_.file->name(), line}; }

private:
    Token readToken();
    Token readString();
    Token readVerbatim();
    Token readMacro();
    Token readWord();
    std::optional<Token> readNumber();

    Scanner scanner_;
    Lists lists_;
};

/// Whether `text` can be written without quotes and be read back as the same word.
bool isPlainWord(std::string_view text);

/// The position of the `close` that pairs with the first character, or npos.
std::size_t findClosing(std::string_view text, char close);

} // namespace halocline::detail
