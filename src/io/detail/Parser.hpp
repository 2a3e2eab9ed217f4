#pragma once

#include <io/detail/Lexer.hpp>
#include <io/detail/Scopes.hpp>

namespace halocline::detail
{

/// Builds dictionaries from the tokens of one file. See also Directives.cpp and Includes.cpp.
class Parser
{
public:
    /// What an entry does to an earlier one with the same key.
    enum class Mode
    {
        merge,
        overwrite,
        keep,
        refuse
    };

    /// `includer` is the parser of the file that includes this one.
    Parser(Lexer& lexer, Scopes& scopes, const Parser* includer = nullptr);

    /// Reads entries into the current scope, up to `closer`; '\0' stands for the end of the file.
    void readEntries(char closer, int openedAt);

private:
    /// The next token that no #if has left out.
    Token next();
    FileLocation here(const Token& token) const { return lexer_.locate(token.line); }

    void readEntry(Token key, Mode mode);
    void add(Entry entry, Mode mode);
    Dictionary readDictionary(const std::string& key, int line);
    Tokens readValue(const Token& key, Token token);

    /// Adds what `token` stands for in a value.
    void append(Tokens& value, Token token);

    /// The value of the token or parenthesised list that follows a directive.
    Tokens readArgument(const Token& directive);
    std::string readText(const Token& directive);

    void runDirective(const Token& directive);
    void appendDirective(Tokens& value, const Token& directive);
    [[noreturn]] void refuseDirective(const Token& directive) const;
    bool runConditional(const Token& directive);
    bool readCondition(const Token& directive);
    void skipBranches(const Token& opening, bool untilEnd);
    void removeEntries(const Token& directive);
    void includeFunction(const Token& directive);

    /// The file that an #include of any kind names; empty if it is missing and may be.
    std::filesystem::path findInclude(const Token& directive);
    void include(const std::filesystem::path& file, const FileLocation& where, Tokens* value = nullptr);

    Lexer& lexer_;
    Scopes& scopes_;
    const Parser* includer_;
    Mode mode_ = Mode::merge;
    std::size_t nesting_ = 0;

    /// The lines of the #if directives that are open.
    std::vector<int> conditions_;
};

/// Everything that is left in the file, or with `closer` the entries up to that character.
Dictionary parseDictionary(Lexer& lexer, char closer = '\0');

} // namespace halocline::detail
