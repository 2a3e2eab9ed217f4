#include <finiteVolume/fvOptions.hpp>

#include <Pstream/output.hpp>
#include <Pstream/warning.hpp>
#include <finiteVolume/FvOption.hpp>
#include <finiteVolume/MRFZones.hpp>
#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/detail/frameSources.hpp>

#include <set>

namespace halocline
{
namespace
{

/// The entries that are switched on, but for those that MRFZones reads.
std::vector<const Entry*> activeSourcesIn(const Dictionary& file)
{
    const Dictionary* wrapped = file.findDict("options");
    std::vector<const Entry*> active;
    for (const Entry& entry : (wrapped != nullptr && !wrapped->found("type") ? *wrapped : file).entries())
    {
        if (!entry.isDict() || (wrapped == nullptr && detail::isFrameSource(entry)))
        {
            continue;
        }
        entry.markRead();
        if (!entry.dictionary.getOr("enabled", true))
        {
            warning("{}",
                    entry.dictionary.error("enabled", "a source is switched off by `active no;`").what());
        }
        entry.dictionary.getOr("active", true) ? active.push_back(&entry) : entry.dictionary.ignoreAll();
    }
    return active;
}

/// Those of the case's files of sources that OpenFOAM would read.
std::vector<std::string> sourceFilesOf(const FvMesh& mesh)
{
    std::vector<std::string> names;
    for (const char* name :
         {"constant/fvOptions", "system/fvOptions", "constant/fvModels", "system/fvConstraints"})
    {
        if (!mesh.hasDictionary(name))
        {
            continue;
        }
        if (!names.empty() && names.front().ends_with("fvOptions"))
        {
            const Dictionary file = mesh.readDictionary(name);
            const Dictionary first = mesh.readDictionary(names.front());
            if (std::string_view(name).ends_with("fvOptions"))
            {
                warning("{} is not read, since there is a {}", name, names.front());
                continue;
            }
            if (!activeSourcesIn(file).empty() && !activeSourcesIn(first).empty())
            {
                throw file.error(fmt::format("the two OpenFOAM families read this file or {}, and neither "
                                             "both: remove one",
                                             names.front()));
            }
        }
        names.emplace_back(name);
    }
    return names;
}

/// Reads sources and frames before the first step, while the clock still stands at the time of their state.
class SourcesObserver final : public RunObserver
{
public:
    explicit SourcesObserver(Simulation& run) : run_(run) {}

    void survey() override
    {
        for (const std::string& name : sourceFilesOf(run_.mesh()))
        {
            const Dictionary file = run_.mesh().readDictionary(name);
            for (const Entry* entry : activeSourcesIn(file))
            {
                try
                {
                    entry->dictionary.choose("type", FvOption::Table::names());
                }
                catch (const Error& fault)
                {
                    run_.refuse(fault);
                }
            }
        }
    }

    void start() override
    {
        if (run_.settings().purpose != RunSettings::Purpose::postProcess)
        {
            fvOptionsOf(run_.mesh());
            MRFZonesOf(run_.mesh());
        }
    }

    void endStep() override { fvOptionsOf(run_.mesh()).warnOfIdleEntries(); }

private:
    Simulation& run_;
};

const bool sourcesObserverAdded = RunObserver::Table::add<SourcesObserver>("sources");

} // namespace

/// The entries of one file.
class FvOptions::List : public RegisteredObject
{
public:
    struct Item
    {
        std::string name;
        Dictionary entry;
        std::unique_ptr<FvOption> option;

        /// The fields that it names, and has not been given.
        std::set<std::string> awaited;
    };

    List(const FvMesh& mesh, const std::string& name, const Dictionary& entries)
        : RegisteredObject(mesh, name), mesh_(mesh)
    {
        read(entries, [&](const std::string& item) { return mesh.readUniform(item + "Properties"); });
    }

    void follow(const std::string& file)
    {
        const auto presentState = [this](const std::string& name)
        {
            const auto former = std::ranges::find(items, name, &Item::name);
            return former == items.end() ? Dictionary() : former->option->state();
        };
        watch_ = mesh_.watchDictionary(file, [this, presentState](const Dictionary& entries)
                                       { read(entries, presentState); });
    }

    std::vector<Item> items;

    /// Whether a step has been made with these items.
    bool tried = false;

private:
    void read(const Dictionary& entries, const std::function<Dictionary(const std::string&)>& stateOf)
    {
        std::vector<Item> fresh;
        for (const Entry* entry : activeSourcesIn(entries))
        {
            if (entry->key.find('/') != std::string::npos)
            {
                throw entries.error(entry->key, "the name of a source cannot hold a '/'");
            }
            Dictionary settings = entry->dictionary;
            const std::string type = settings.choose("type", FvOption::Table::names());
            settings.merge(entry->dictionary.subDictOrEmpty(type + "Coeffs"));
            settings.ignore({"log", "libs"});
            Info << fmt::format("Selecting {} '{}'\n", type, entry->key);
            auto option = FvOption::Table::create(type, mesh_, settings);
            if (const Dictionary state = stateOf(entry->key); !state.empty())
            {
                option->restore(state);
            }
            const std::set awaited(option->fields().begin(), option->fields().end());
            fresh.push_back({entry->key, entry->dictionary, std::move(option), awaited});
        }
        items = std::move(fresh);
        tried = false;
    }

    void appendUniformFiles(UniformFiles& files) const override
    {
        for (const Item& item : items)
        {
            if (Dictionary state = item.option->state(); !state.empty())
            {
                files[item.name + "Properties"] = std::move(state);
            }
        }
    }

    const FvMesh& mesh_;
    DictionaryWatch watch_;
};

FvOptions::FvOptions(const FvMesh& mesh)
{
    for (const std::string& name : sourceFilesOf(mesh))
    {
        const Dictionary file = mesh.readDictionary(name);
        file.audit();
        lists_.emplace_back(std::make_unique<List>(mesh, name, file))->follow(name);
    }
}

FvOptions::FvOptions(const FvMesh& mesh, const std::string& name, const Dictionary& entries)
{
    lists_.push_back(std::make_unique<List>(mesh, name, entries));
}

FvOptions::~FvOptions() = default;

template<class T, class Action>
void FvOptions::forEachOn(const VolField<T>& field, const Action& action)
{
    for (const auto& list : lists_)
    {
        list->tried = true;
        for (List::Item& item : list->items)
        {
            if (std::ranges::count(item.option->fields(), field.name()) == 0)
            {
                continue;
            }
            auto* acting = dynamic_cast<ActsOn<T>*>(item.option.get());
            if (acting == nullptr)
            {
                throw item.entry.error("type", fmt::format("this type cannot act on {}, which is a {} field",
                                                           field.name(), nameOf(itemTypeOf<T>)));
            }
            item.awaited.erase(field.name());
            if (item.option->beginAction())
            {
                action(*acting);
            }
        }
    }
}

template<class T>
Terms<T> FvOptions::sources(std::shared_ptr<const CellField<scalar>> density, VolField<T>& psi)
{
    return {psi,
            {"sources(" + psi.name() + ')'},
            [this, density = std::move(density)](FvMatrix<T>& matrix, scalar sign)
            {
                SourceSide<T> side(matrix, sign, density.get());
                forEachOn(matrix.psi(), [&](ActsOn<T>& option) { option.addTo(side); });
            }};
}

template<class T>
Terms<T> FvOptions::operator()(VolField<T>& psi)
{
    return sources(nullptr, psi);
}

template<class T>
Terms<T> FvOptions::operator()(const CellField<scalar>& density, VolField<T>& psi)
{
    psi.requireMeshOf(density);
    return sources(density.share(), psi);
}

template<class T>
void FvOptions::constrain(FvMatrix<T>& equation)
{
    forEachOn(equation.psi(), [&](ActsOn<T>& option) { option.constrain(equation); });
}

template<class T>
void FvOptions::correct(VolField<T>& field)
{
    forEachOn(field, [&](ActsOn<T>& option) { option.correct(field); });
}

void FvOptions::warnOfIdleEntries() const
{
    for (const auto& list : lists_)
    {
        for (const List::Item& item : list->items)
        {
            for (const std::string& field : list->tried ? item.awaited : std::set<std::string>())
            {
                item.entry.warn("type",
                                fmt::format("'{}' does nothing to {}, for which no equation here takes "
                                            "sources",
                                            item.name, field));
            }
        }
    }
}

FvOption::FvOption(const FvMesh& mesh, const Dictionary& settings, std::vector<std::string> fields)
    : mesh_(mesh),
      selection_(mesh, settings),
      fields_(std::move(fields)),
      start_(settings.getOr("timeStart", -1.0)),
      duration_(settings.found("timeStart") ? settings.get<double>("duration") : 0)
{
}

bool FvOption::beginAction()
{
    const double time = mesh_.time().value();
    if (start_ >= 0 && (time < start_ || time > start_ + duration_))
    {
        return false;
    }
    selection_.update();
    return true;
}

std::vector<std::string> FvOption::velocityNames(const Dictionary& settings)
{
    for (const char* key : {"fields", "fieldNames", "UNames"})
    {
        if (settings.found(key))
        {
            return settings.get<std::vector<std::string>>(key);
        }
    }
    return {settings.getOr("U", settings.getOr("UName", settings.getOr<std::string>("field", "U")))};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template Terms<T> FvOptions::operator()(VolField<T>&);                                                   \
    template Terms<T> FvOptions::operator()(const CellField<scalar>&, VolField<T>&);                         \
    template void FvOptions::constrain(FvMatrix<T>&);                                                        \
    template void FvOptions::correct(VolField<T>&);
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
