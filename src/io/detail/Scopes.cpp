#include <io/detail/Scopes.hpp>

#include <Pstream/warning.hpp>
#include <io/FoamFile.hpp>
#include <io/casePaths.hpp>
#include <io/detail/Lexer.hpp>
#include <io/detail/Usage.hpp>
#include <io/unreadKeys.hpp>

#include <algorithm>
#include <cctype>
#include <cerrno>

namespace halocline::detail
{
namespace
{

constexpr std::size_t mostCopied = 1'000'000;

const Entry* findForMacro(const Dictionary& dictionary, std::string_view key, Match match)
{
    const Entry* entry = dictionary.peekEntry(key, match);
    mark(entry, Usage::expanded);
    return entry;
}

const Entry* findBelow(const Dictionary& dictionary, std::string_view path, char separator, Match match)
{
    if (const Entry* entry = findForMacro(dictionary, path, Match::exact))
    {
        return entry;
    }
    const std::size_t split = path.find(separator);
    const Entry* first = findForMacro(dictionary, path.substr(0, split), match);
    if (split == std::string_view::npos || first == nullptr)
    {
        return first;
    }
    return findBelow(first->dictionary, path.substr(split + 1), separator, match);
}

Tokens lexText(std::string text, const FileLocation& where)
{
    Lexer lexer(std::make_shared<InputFile>(std::move(text), *where.file));
    lexer.scanner().line = where.line;
    Tokens tokens;
    for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next())
    {
        tokens.push_back(std::move(token));
    }
    return tokens;
}

/// A dictionary's entries as they would stand in a list, for `boundary ($patches)`.
Tokens entriesAsTokens(const Dictionary& dictionary)
{
    Tokens tokens;
    for (const Entry& entry : dictionary.entries())
    {
        appendTokens(tokens, entry.key);
        if (entry.isDict())
        {
            appendTokens(tokens, entry.dictionary);
            continue;
        }
        appendTokens(tokens, *entry.tokens);
        tokens.push_back(Token::symbol(';'));
    }
    return tokens;
}

/// The length of the macro that follows a '$' inside text, where '/' and '-' are operators.
std::size_t macroLength(std::string_view text)
{
    if (text.starts_with('{') || text.starts_with('['))
    {
        return std::min(findClosing(text, text[0] == '{' ? '}' : ']'), text.size() - 1) + 1;
    }
    const bool path = text.starts_with('/') || text.starts_with("../") || text.starts_with('!');
    std::size_t length = path ? 1 : 0;
    while (length < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[length])) != 0 ||
            std::string_view(path ? "_./" : "_.:").find(text[length]) != std::string_view::npos))
    {
        ++length;
    }
    // Neither the `.x` of `$U.x()` nor the ':' of `a ? $b:$c` is part of the name.
    if (const std::size_t dot = text.substr(0, length).rfind('.');
        text.substr(length).starts_with('(') && dot < length)
    {
        return dot;
    }
    return length > 1 && text[length - 1] == ':' ? length - 1 : length;
}

/// Removes the type from `<vector>U` or `(vector) U`, and returns it.
std::string_view takeType(std::string_view& macro)
{
    const std::size_t close = macro.starts_with('<')   ? findClosing(macro, '>')
                              : macro.starts_with('(') ? findClosing(macro, ')')
                                                       : std::string_view::npos;
    if (close == std::string_view::npos)
    {
        return {};
    }
    const std::string_view type = macro.substr(1, close - 1);
    macro.remove_prefix(std::min(macro.find_first_not_of(' ', close + 1), macro.size()));
    return type;
}

} // namespace

std::string spellTokens(const Tokens& tokens, const FileLocation& where)
{
    std::string text;
    for (const Token& token : tokens)
    {
        if (token.isList() || token.isDictionary())
        {
            throw where.error(fmt::format("{} cannot be put into text", token.describe()));
        }
        text += text.empty() ? "" : " ";
        text += token.isNumber() && token.text.empty() ? fmt::format("{}", token.real) : token.text;
    }
    return text;
}

Tokens negate(Tokens tokens, std::string_view source, const FileLocation& where)
{
    const auto unit = std::ranges::find_if(tokens, [](const Token& token) { return token.is('['); });
    const std::span value(tokens.begin(), unit);
    const auto numeric = [](const Token& token)
    { return token.isNumber() || token.is('(') || token.is(')'); };
    if (value.empty() || !std::ranges::all_of(value, numeric))
    {
        throw where.error(fmt::format("'{}': only a number or a vector can be negated", source));
    }
    for (Token& token : value)
    {
        if (token.isNumber())
        {
            token = {.kind = Token::Kind::real, .real = -token.real};
        }
    }
    return tokens;
}

void Scopes::enter(Dictionary& dictionary, std::string key)
{
    if (open_.size() > deepest)
    {
        throw dictionary.location().error(
            fmt::format("braces are nested deeper than the limit of {}", deepest));
    }
    open_.push_back({&dictionary, std::move(key), !open_.empty() && open_.back().tolerant});
}

// An open dictionary is not yet an entry of its parent, so a path may have to lead through the stack.
const Entry* Scopes::descend(std::size_t level, std::string_view path, char separator, Match match) const
{
    const std::size_t split = path.find(separator);
    if (split != std::string_view::npos && level + 1 < open_.size() &&
        open_[level + 1].key == path.substr(0, split))
    {
        if (const Entry* entry = descend(level + 1, path.substr(split + 1), separator, match))
        {
            return entry;
        }
    }
    return findBelow(*open_[level].dictionary, path, separator, match);
}

const Entry* Scopes::find(std::string_view name, Match match) const
{
    const char separator = name.find('/') == std::string_view::npos ? '.' : '/';
    if (name.starts_with('/') || name.starts_with(':') || name.starts_with('!') || name.starts_with('^'))
    {
        return descend(0, name.substr(1), separator, match);
    }
    std::size_t level = open_.size() - 1;
    if (name.starts_with('.'))
    {
        std::size_t up = 0;
        if (separator == '/')
        {
            for (; name.starts_with("../") || name.starts_with("./"); name.remove_prefix(name.find('/') + 1))
            {
                up += name[1] == '.' ? 1 : 0;
            }
        }
        else
        {
            up = std::min(name.find_first_not_of('.'), name.size()) - 1;
            name.remove_prefix(up + 1);
        }
        return up <= level ? descend(level - up, name, separator, match) : nullptr;
    }
    const Entry* entry = nullptr;
    for (++level; entry == nullptr && level > 0; --level)
    {
        entry = descend(level - 1, name, separator, match);
    }
    return entry;
}

// `file!a/b`, where the file's path starts from the one that has the macro.
const Entry* Scopes::findInFile(std::string_view name, const FileLocation& where)
{
    static thread_local int depth = 0;
    constexpr int deepestFile = 4;
    const std::size_t mark = name.find('!');
    const auto file = std::filesystem::path(*where.file).parent_path() / name.substr(0, mark);
    if (!otherFiles_.contains(file))
    {
        if (!fileExists(file))
        {
            throw where.error(fmt::format("'${}': there is no file {}", name, file.string()));
        }
        if (depth == deepestFile)
        {
            throw where.error(
                fmt::format("'${}': macros lead through more than {} files", name, deepestFile));
        }
        spend(mostCopied / 64, where);
        ++depth;
        const std::unique_ptr<int, void (*)(int*)> leave(&depth, [](int* level) { --*level; });
        otherFiles_.emplace(file, Dictionary::read(file));
    }
    return findBelow(otherFiles_.at(file), name.substr(mark + 1), '/', Match::patterns);
}

std::filesystem::path Scopes::caseFolder() const
{
    return caseFolderOf(file_);
}

std::optional<std::string> Scopes::environment(const std::string& name) const
{
    if (name == "FOAM_CASE" || name == "FOAM_CASENAME")
    {
        return (name == "FOAM_CASE" ? caseFolder() : caseFolder().filename()).string();
    }
    if (name == "FOAM_EXECUTABLE")
    {
        return program_invocation_short_name;
    }
    // Cases test this to choose a syntax, so it is the version whose files we read.
    if (name == "FOAM_API")
    {
        return "2412";
    }
    const char* value = std::getenv(name.c_str());
    if (value == nullptr && (name == "WM_PROJECT_DIR" || name == "FOAM_ETC"))
    {
        return (name == "FOAM_ETC" ? etcFolder() : etcFolder().parent_path()).string();
    }
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Scopes::Meaning Scopes::resolve(std::string_view macro, const FileLocation& where, bool asKey)
{
    if (macro.starts_with("{{") && macro.ends_with("}}"))
    {
        return {.tokens = evaluate(macro.substr(2, macro.size() - 4), where)};
    }
    if ((macro.starts_with('{') && macro.ends_with('}')) || (macro.starts_with('[') && macro.ends_with(']')))
    {
        macro = macro.substr(1, macro.size() - 2);
    }
    takeType(macro);
    const std::size_t split = std::min(macro.find(":-"), macro.find(":+"));
    const std::string name = expandText(macro.substr(0, split), where);
    // In a value, `$internalField` must not be caught by a patch pattern such as ".*" on the way up.
    const Entry* entry = name.find('!', 1) != std::string::npos
                             ? findInFile(name, where)
                             : find(name, asKey ? Match::patterns : Match::exact);
    auto variable = entry != nullptr ? std::nullopt : environment(name);
    if (entry == nullptr && !variable)
    {
        entry = find(name, Match::patterns);
    }
    if (split != std::string_view::npos)
    {
        const bool isSet = entry != nullptr || (variable && !variable->empty());
        if (isSet == (macro[split + 1] == '+'))
        {
            return {.tokens = lexText(expandText(macro.substr(split + 2), where), where)};
        }
        if (!isSet)
        {
            return {};
        }
    }
    if (entry == nullptr && !variable)
    {
        if (open_.back().tolerant)
        {
            return {};
        }
        std::optional<std::string> meant;
        for (auto scope = open_.rbegin(); scope != open_.rend() && !meant; ++scope)
        {
            meant = likelyMeant(name, scope->dictionary->keys());
        }
        const Error unknown =
            where.error(fmt::format("'${}' is neither an earlier entry nor an environment variable{}", name,
                                    meant ? fmt::format(" (did you mean '${}'?)", *meant) : ""));
        // OpenFOAM passes over such a `$name;`, and cases rely on that.
        if (!asKey)
        {
            throw Error(unknown);
        }
        warning("{}, and is ignored", unknown.what());
        return {};
    }
    if (entry != nullptr)
    {
        entry->isDict() ? spend(entry->dictionary, where) : spend(*entry->tokens, where);
        return {entry};
    }
    return {.tokens =
                variable->starts_with('/') ? Tokens{Token::string(*variable)} : lexText(*variable, where)};
}

bool Scopes::isOneMacro(std::string_view word)
{
    const std::string_view macro = word.substr(word.find('$') + 1);
    return macro.starts_with('{') ? macroLength(macro) == macro.size()
                                  : macro.find('$') == std::string_view::npos;
}

Tokens Scopes::expandWord(const std::string& word, const FileLocation& where)
{
    const bool negated = word.starts_with('-');
    const std::string_view macro = std::string_view(word).substr(negated ? 2 : 1);
    Meaning meaning =
        isOneMacro(word) ? resolve(macro, where)
                         : Meaning{.tokens = lexText(expandText(word.substr(negated ? 1 : 0), where), where)};
    Tokens tokens = meaning.entry == nullptr  ? std::move(meaning.tokens)
                    : meaning.entry->isDict() ? entriesAsTokens(meaning.entry->dictionary)
                                              : *meaning.entry->tokens;
    return negated ? negate(std::move(tokens), word, where) : tokens;
}

std::string Scopes::expandText(std::string_view text, const FileLocation& where, bool arithmetic)
{
    if (++expanding_ > deepest)
    {
        throw where.error(fmt::format("macros are nested deeper than the limit of {}", deepest));
    }
    std::string result;
    for (std::size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$'))
    {
        result += text.substr(0, dollar);
        text.remove_prefix(dollar + 1);
        const std::string_view type = text.starts_with('<') ? takeType(text) : "";
        const std::size_t length = macroLength(text);
        const Meaning meaning = resolve(text.substr(0, length), where);
        if (meaning.entry != nullptr && meaning.entry->isDict())
        {
            throw where.error(fmt::format("the dictionary '{}' cannot be put into text", meaning.entry->key));
        }
        const Tokens& tokens = meaning.entry != nullptr ? *meaning.entry->tokens : meaning.tokens;
        const std::string value = arithmetic ? spellOperand(tokens, type, where) : spellTokens(tokens, where);
        spend(value.size() / 8, where);
        result += value;
        text.remove_prefix(length);
    }
    --expanding_;
    return result += text;
}

void Scopes::spend(std::size_t tokens, const FileLocation& where)
{
    spent_ += tokens;
    if (spent_ > mostCopied)
    {
        throw where.error(
            fmt::format("macros and directives expand to more than the limit of {} items", mostCopied));
    }
}

void Scopes::spend(const Dictionary& copied, const FileLocation& where, std::size_t depth)
{
    if (open_.size() + depth > deepest)
    {
        throw where.error(fmt::format("macros nest dictionaries deeper than the limit of {}", deepest));
    }
    for (const Entry& entry : copied.entries())
    {
        spend(4 + (entry.key.size() + entry.dictionary.name().size()) / 64, where);
        entry.isDict() ? spend(entry.dictionary, where, depth + 1) : spend(*entry.tokens, where, depth);
    }
}

void Scopes::spend(const Tokens& copied, const FileLocation& where, std::size_t depth)
{
    for (const Token& token : copied)
    {
        spend(1 + token.text.size() / 64, where);
        if (token.isDictionary())
        {
            spend(*token.dictionary, where, depth + 1);
        }
    }
}

} // namespace halocline::detail
