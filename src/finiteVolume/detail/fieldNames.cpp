#include <finiteVolume/detail/fieldNames.hpp>

#include <Pstream/warning.hpp>
#include <io/unreadKeys.hpp>

#include <algorithm>
#include <cctype>

namespace halocline::detail
{
namespace
{

std::vector<std::string> wordsIn(std::string_view text)
{
    std::vector<std::string> words(1);
    for (const char c : text)
    {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_')
        {
            words.back() += c;
        }
        else if (!words.back().empty())
        {
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

const std::vector<std::string>& usualFields()
{
    static const auto names = wordsIn(
        "U Urel Ua p p_rgh pa pd pcorr Phi phi rho T h e K G k epsilon omega nuTilda nut nu nuEff R B f v2 "
        "phit "
        "q zeta kl kt gammaInt ReThetat sigma alpha alphat s Y Yi yPsi yWall cellDisplacement cellMotionU");
    return names;
}

std::string_view withoutFinal(std::string_view name)
{
    return name.substr(0, name.ends_with("Final") ? name.size() - 5 : name.size());
}

} // namespace

bool isUsualFieldName(std::string_view name)
{
    return std::ranges::count(usualFields(), withoutFinal(name.substr(0, name.find('.')))) > 0;
}

bool isUsualTerm(std::string_view term)
{
    static const auto others =
        wordsIn("ddt grad div laplacian snGrad interpolate flux dev dev2 A HbyA rAU rAUf 1 rhoPhi DT DkEff "
                "DepsilonEff DomegaEff DnuTildaEff DREff DBEff");
    return std::ranges::all_of(wordsIn(term), [](const std::string& word)
                               { return isUsualFieldName(word) || std::ranges::count(others, word) > 0; });
}

void excuseFieldNames(const Dictionary& table, const FvMesh& mesh, const std::vector<std::string>& misplaced)
{
    const auto isField = [&](const std::string& name)
    { return isUsualFieldName(name) || mesh.hasFieldFile(std::string(withoutFinal(name))); };
    for (const Entry& entry : table.entries())
    {
        for (const std::string& word : wordsIn(entry.isPattern() ? entry.key : ""))
        {
            if (const auto meant = likelyMeant(withoutFinal(word), usualFields());
                meant && !isField(word) && mesh.hasFieldFile(*meant))
            {
                warning(entry.location
                            .error(fmt::format(
                                "the pattern \"{}\" in '{}' names no field '{}'; did you mean '{}'?",
                                entry.key, table.name(), word, *meant))
                            .what());
            }
        }
        if (entry.isPattern() || entry.key == "default" ||
            (std::ranges::count(misplaced, entry.key) == 0 && isField(entry.key)))
        {
            excuse(entry);
        }
    }
}

Dictionary selectedPart(const Dictionary& file)
{
    return file.found("select") ? file.subDict(file.get<std::string>("select")) : file;
}

} // namespace halocline::detail
