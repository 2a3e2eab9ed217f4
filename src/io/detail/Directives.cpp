#include <io/detail/Parser.hpp>
#include <io/detail/Values.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace halocline::detail
{
namespace
{

namespace fs = std::filesystem;

constexpr std::size_t deepestInclude = 32;

/// The `etc` of the build or installed tree that this library lies in, wherever that has been moved.
fs::path etcFolder()
{
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&etcFolder), &library);
    const fs::path start = fs::weakly_canonical(library.dli_fname).parent_path();
    const fs::path installed = (start / HALOCLINE_ETC_FROM_LIB).lexically_normal();
    return fs::exists(installed / "caseDicts") ? installed : start.parent_path() / "etc";
}

bool isInclude(const Token& directive)
{
    return directive.is("#include") || directive.is("#sinclude") || directive.is("#includeIfPresent") ||
           directive.is("#includeEtc") || directive.is("#sincludeEtc");
}

std::optional<Parser::Mode> modeNamed(std::string_view name)
{
    using enum Parser::Mode;
    static constexpr std::pair<std::string_view, Parser::Mode> modes[] = {
        {"merge", merge},  {"overwrite", overwrite}, {"default", keep},
        {"protect", keep}, {"warn", keep},           {"error", refuse}};
    const auto* mode =
        std::find_if(std::begin(modes), std::end(modes), [&](const auto& m) { return m.first == name; });
    return mode != std::end(modes) ? std::optional(mode->second) : std::nullopt;
}

/// Turns the `U, p, patch=inlet` of an #includeFunc into entries.
std::string argumentsAsEntries(std::string_view arguments)
{
    std::string entries;
    std::vector<std::string> fields;
    std::string argument;
    int depth = 0;
    for (const char c : std::string(arguments) + ',')
    {
        depth += int{c == '('} - int{c == ')'};
        if (c != ',' || depth > 0)
        {
            argument += c;
            continue;
        }
        if (const std::size_t equals = argument.find('='); equals != std::string::npos)
        {
            argument[equals] = ' ';
            entries += argument + ';';
        }
        else if (argument.find_first_not_of(" \t\r\n") != std::string::npos)
        {
            fields.push_back(argument);
        }
        argument.clear();
    }
    std::string list;
    for (const std::string& field : fields)
    {
        list += field + ' ';
    }
    return fields.empty() ? entries : fmt::format("field {}; fields ({}); {}", fields[0], list, entries);
}

fs::path findFunctionFile(const fs::path& caseFolder, const std::string& name)
{
    if (fileExists(caseFolder / "system" / name))
    {
        return caseFolder / "system" / name;
    }
    std::error_code ignored;
    for (const auto& file :
         fs::recursive_directory_iterator(etcFolder() / "caseDicts/postProcessing", ignored))
    {
        if (file.path().filename() == name + ".cfg")
        {
            return file.path();
        }
    }
    return {};
}

} // namespace

Tokens Parser::readArgument(const Token& directive)
{
    if (++nesting_ > Scopes::deepest)
    {
        throw here(directive).error(
            fmt::format("directives are nested deeper than the limit of {}", Scopes::deepest));
    }
    Tokens value;
    int depth = 0;
    do
    {
        Token token = lexer_.next();
        if (token.kind == Token::Kind::end || token.is(';') || token.is('}'))
        {
            throw here(directive).error(
                fmt::format("the argument of {} is missing or not closed", directive.text));
        }
        depth += int{token.is('(')} - int{token.is(')')};
        append(value, std::move(token));
    } while (depth > 0);
    --nesting_;
    return value;
}

std::string Parser::readText(const Token& directive)
{
    if (lexer_.scanner().skipSpace() == '{')
    {
        return lexer_.readEnclosed('{', '}');
    }
    const Token text = lexer_.next();
    if (!text.isText() && text.kind != Token::Kind::verbatim)
    {
        throw here(directive).error(
            fmt::format("expected text after {} but found {}", directive.text, text.describe()));
    }
    return text.text;
}

void Parser::refuseDirective(const Token& directive) const
{
    if (directive.is("#codeStream") || directive.is("#calc") || directive.is("#codeInclude") ||
        directive.is("#codeBlock"))
    {
        throw here(directive).error(
            fmt::format("{} is not supported: nothing in a case is ever compiled. For arithmetic, use #eval",
                        directive.text));
    }
    const std::vector<std::string> known{"#include",    "#includeIfPresent",
                                         "#includeEtc", "#includeFunc",
                                         "#remove",     "#if",
                                         "#ifeq",       "#eval",
                                         "#word",       "#message",
                                         "#inputMode",  "#default",
                                         "#overwrite",  "#merge"};
    throw here(directive).error(
        std::find(known.begin(), known.end(), directive.text) != known.end()
            ? fmt::format("{} cannot be used here; is a ';' missing before it?", directive.text)
            : unknownChoice("directive", directive.text, known));
}

void Parser::runDirective(const Token& directive)
{
    if (isInclude(directive))
    {
        include(findInclude(directive), here(directive));
    }
    else if (directive.is("#includeFunc"))
    {
        includeFunction(directive);
    }
    else if (directive.is("#remove"))
    {
        removeEntries(directive);
    }
    else if (directive.is("#message"))
    {
        // Every rank parses the same file, so printing it would repeat it.
        readText(directive);
    }
    else if (directive.is("#inputMode"))
    {
        TokenStream argument(std::make_shared<Tokens>(readArgument(directive)), here(directive), "");
        const std::string name =
            argument.choose("input mode", {"merge", "overwrite", "protect", "warn", "error", "default"});
        mode_ = name == "default" ? Mode::merge : *modeNamed(name);
    }
    else if (const auto mode = modeNamed(directive.text.substr(1)))
    {
        readEntry(next(), *mode);
    }
    else
    {
        refuseDirective(directive);
    }
}

void Parser::appendDirective(Tokens& value, const Token& directive)
{
    const FileLocation where = here(directive);
    if (directive.is("#eval"))
    {
        scopes_.spend(20, where);
        appendTokens(value, scopes_.evaluate(readText(directive), where));
    }
    else if (directive.is("#word"))
    {
        std::string word = scopes_.expandText(readText(directive), where);
        std::erase_if(word, [](char c) { return Scanner::isSpace(c) || c == '"' || c == ';' || c == '/'; });
        appendTokens(value, word);
    }
    else if (isInclude(directive))
    {
        include(findInclude(directive), where, &value);
    }
    else
    {
        refuseDirective(directive);
    }
}

bool Parser::runConditional(const Token& directive)
{
    if (directive.is("#if") || directive.is("#ifeq") || directive.is("#ifEq"))
    {
        conditions_.push_back(directive.line);
        if (!readCondition(directive))
        {
            skipBranches(directive, false);
        }
        return true;
    }
    if (!directive.is("#else") && !directive.is("#elif") && !directive.is("#endif"))
    {
        return false;
    }
    if (conditions_.empty())
    {
        throw here(directive).error(fmt::format("this {} has no #if", directive.text));
    }
    directive.is("#endif") ? conditions_.pop_back() : skipBranches(directive, true);
    return true;
}

bool Parser::readCondition(const Token& directive)
{
    if (directive.is("#if") || directive.is("#elif"))
    {
        TokenStream condition(std::make_shared<Tokens>(readArgument(directive)), here(directive),
                              directive.text);
        return condition.peek().isNumber() ? std::abs(condition.read<double>()) > 0.5
                                           : !condition.atEnd() && condition.read<bool>();
    }
    const auto readSide = [&]
    {
        // Here an unset name is empty: cases compare $WM_PROJECT_VERSION, which only OpenFOAM sets.
        if (lexer_.scanner().skipSpace() == '$' && lexer_.scanner().peek(1) != '{')
        {
            return scopes_.expandWord(fmt::format("${{{}:-}}", lexer_.next().text.substr(1)),
                                      here(directive));
        }
        return readArgument(directive);
    };
    const Tokens left = readSide();
    const Tokens right = readSide();
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), [](const Token& a, const Token& b)
                      { return a.isNumber() && b.isNumber() ? a.real == b.real : a.text == b.text; });
}

void Parser::skipBranches(const Token& opening, bool untilEnd)
{
    for (int depth = 0;;)
    {
        const Token token = lexer_.next();
        if (token.kind == Token::Kind::end)
        {
            throw here(opening).error(fmt::format("this {} has no #endif", opening.text));
        }
        depth += token.is("#if") || token.is("#ifeq") || token.is("#ifEq") ? 1 : 0;
        if (token.is("#endif") && depth-- == 0)
        {
            conditions_.pop_back();
            return;
        }
        if (depth == 0 && !untilEnd && (token.is("#else") || (token.is("#elif") && readCondition(token))))
        {
            return;
        }
    }
}

void Parser::removeEntries(const Token& directive)
{
    for (const Token& name : readArgument(directive))
    {
        Dictionary* scope = &scopes_.current();
        std::string key = name.text;
        for (std::size_t slash = key.find('/'); name.isWord() && slash != std::string::npos;
             slash = key.find('/'))
        {
            if (scope->findDict(key.substr(0, slash), Match::exact) == nullptr)
            {
                throw here(name).error(
                    fmt::format("#remove {}: the path must lead down from here", name.text));
            }
            scope = &scope->editDict(key.substr(0, slash));
            key.erase(0, slash + 1);
        }
        if (name.kind != Token::Kind::string)
        {
            scope->remove(key);
            continue;
        }
        for (const std::string& candidate : scope->keys())
        {
            scopes_.spend(1, here(name));
            if (matchesPattern(key, candidate))
            {
                scope->remove(candidate);
            }
        }
    }
}

fs::path Parser::findInclude(const Token& directive)
{
    const FileLocation where = here(directive);
    const std::string name = scopes_.expandText(readText(directive), where);
    const bool fromEtc = directive.text.ends_with("Etc");
    fs::path file = (fromEtc ? etcFolder() : fs::path(*where.file).parent_path()) / name;
    if (const std::size_t close = name.find(">/"); name.starts_with('<') && close != std::string::npos)
    {
        const std::string tag = name.substr(1, close - 1);
        file = (tag == "etc"    ? etcFolder()
                : tag == "case" ? scopes_.caseFolder()
                                : scopes_.caseFolder() / tag) /
               name.substr(close + 2);
    }
    if (fileExists(file))
    {
        return file;
    }
    if (fromEtc && name.starts_with("caseDicts/postProcessing/"))
    {
        // A function object that we lack: it gets its name as its type, and is judged with the others.
        scopes_.tolerateUnknown();
        if (!scopes_.current().found("type", Match::exact))
        {
            scopes_.current().setEntry(
                {"type", where, std::make_shared<Tokens>(1, Token::word(file.stem().string()))});
        }
    }
    else if (directive.is("#include") || directive.is("#includeEtc"))
    {
        throw where.error(fmt::format("{}: there is no file {}", directive.text, file.string()));
    }
    return {};
}

void Parser::include(const fs::path& file, const FileLocation& where, Tokens* value)
{
    if (file.empty())
    {
        return;
    }
    scopes_.spend(100, where);
    Lexer lexer(std::make_shared<InputFile>(file, lexer_.lists()), lexer_.lists());
    std::size_t depth = 0;
    for (const Parser* outer = this; outer != nullptr; outer = outer->includer_)
    {
        std::error_code ignored;
        if (fs::equivalent(*outer->lexer_.locate(0).file, *lexer.locate(0).file, ignored))
        {
            throw where.error(fmt::format("#include loop: {} includes itself", file.string()));
        }
        if (++depth > deepestInclude)
        {
            throw where.error(fmt::format("#include is nested deeper than the limit of {}", deepestInclude));
        }
    }
    lexer.readHeader();
    Parser parser(lexer, scopes_, this);
    if (value == nullptr)
    {
        parser.readEntries('\0', 0);
        return;
    }
    for (Token token = parser.next(); token.kind != Token::Kind::end; token = parser.next())
    {
        const bool named = !value->empty() && value->back().isText();
        token.is('{')
            ? appendTokens(*value, parser.readDictionary(named ? value->back().text : "", token.line))
            : parser.append(*value, std::move(token));
    }
}

void Parser::includeFunction(const Token& directive)
{
    const FileLocation where = here(directive);
    Scanner& scanner = lexer_.scanner();
    const bool quoted = scanner.skipSpace() == '"';
    const char* start = scanner.at;
    std::string call = readText(directive);
    if (!quoted && call.find('(') == std::string::npos && scanner.skipSpace() == '(')
    {
        lexer_.readEnclosed('(', ')');
        call.assign(start, scanner.at);
    }
    const std::size_t open = std::min(call.find('('), call.size());
    const std::string name = call.substr(0, std::min(open, call.find_first_of(" \t\r\n")));

    Dictionary function(where, name);
    scopes_.enter(function, name);
    const auto readArguments = [&]
    {
        const std::string arguments =
            open + 1 < call.size() ? call.substr(open + 1, call.size() - open - 2) : "";
        Lexer lexer(std::make_shared<InputFile>(argumentsAsEntries(arguments), *where.file));
        lexer.scanner().line = where.line;
        Parser(lexer, scopes_, this).readEntries('\0', 0);
    };
    // The arguments come before the file, which may use them as macros, and after it, to override it.
    readArguments();
    const fs::path file = findFunctionFile(scopes_.caseFolder(), name);
    file.empty() ? function.set("type", name) : include(file, where);
    readArguments();
    scopes_.leave();

    // A file may wrap its settings in a dictionary of its own name.
    if (const Dictionary* wrapped = function.findDict(name, Match::exact); wrapped && !function.found("type"))
    {
        Dictionary outer = std::exchange(function, Dictionary(*wrapped));
        outer.remove(name);
        function.merge(outer);
    }
    std::erase_if(call, Scanner::isSpace);
    const bool renamed =
        open < call.size() && function.found("name") && call.find("name=") != std::string::npos;
    const auto key = function.getOr("funcName", renamed ? function.get<std::string>("name") : call);
    add({key, where, nullptr, std::move(function)}, Mode::merge);
}

} // namespace halocline::detail
