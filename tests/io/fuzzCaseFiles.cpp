// A libFuzzer target: any bytes, read as any kind of case file, give a result or an Error.

#include <io/detail/ListReader.hpp>
#include <io/detail/Parser.hpp>
#include <io/detail/RunControls.hpp>

using namespace halocline;

namespace
{

void attempt(const std::function<void()>& action)
{
    try
    {
        action();
    }
    catch (const Error&) // NOLINT(bugprone-empty-catch): a refusal is a right answer
    {
    }
}

/// `N{x}` is short in a file and long when it is written.
bool holdsLongList(const Dictionary& dictionary)
{
    const auto isLong = [](const Token& token)
    {
        return (token.isList() && token.list->size() > 10000) ||
               (token.isDictionary() && holdsLongList(*token.dictionary));
    };
    return std::ranges::any_of(dictionary.entries(),
                               [&](const Entry& entry)
                               {
                                   return entry.isDict() ? holdsLongList(entry.dictionary)
                                                         : std::ranges::any_of(*entry.tokens, isLong);
                               });
}

void useDictionary(const Dictionary& dictionary)
{
    if (holdsLongList(dictionary))
    {
        return;
    }
    dictionary.toString();
    if (dictionary.empty())
    {
        return;
    }
    const std::string key = dictionary.entries().back().key;
    attempt([&] { dictionary.getDimensioned<vector>(key, {0, 1, -1}); });
    attempt([&] { dictionary.getField<vector>(key, 2); });
    attempt([&] { dictionary.get<std::vector<std::pair<label, bool>>>(key); });
    attempt([&] { detail::RunControls(dictionary).timeName(1, 0.1, 0); });
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (bytes.empty())
    {
        return 0;
    }
    const int choice = data[size - 1];
    const Lists lists = (choice & 4) != 0 ? Lists::deferred : Lists::loaded;
    attempt(
        [&]
        {
            detail::Lexer lexer(
                std::make_shared<detail::InputFile>(std::string(bytes.substr(0, size - 1)), "fuzz"), lists);
            lexer.readHeader();
            const int begin = (choice >> 3) % 3;
            switch (choice % 4)
            {
            case 0:
                detail::readRows(lexer.scanner(), begin, begin == 0 ? -1 : 3);
                break;
            case 1:
                detail::readCompactRows(lexer.scanner(), begin, begin == 0 ? -1 : 3);
                break;
            default:
                useDictionary(detail::parseDictionary(lexer));
            }
        });
    return 0;
}
