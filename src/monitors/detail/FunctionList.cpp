#include <monitors/detail/FunctionList.hpp>

#include <Pstream/Pstream.hpp>

#include <cmath>
#include <set>

namespace halocline::detail
{
namespace
{

bool altersSolution(const FvMesh& mesh, const std::string& type, const Dictionary& settings)
{
    static const std::set<std::string> always{"coded",   "externalCoupled", "limitFields",
                                              "setFlow", "setTimeStep",     "timeActivatedFileUpdate"};
    // These set the field that they name, which is usually one of their own.
    static const std::set<std::string> ofOneField{"energyTransport", "exprField", "scalarTransport"};
    return always.contains(type) ||
           (ofOneField.contains(type) &&
            std::ranges::count(mesh.fieldNames(), settings.getOr<std::string>("field", "")) > 0);
}

} // namespace

FunctionList::Schedule::Schedule(const Dictionary& settings)
    : control_(settings.chooseOr(settings.found("outputControl") ? "outputControl" : "writeControl",
                                 {"adjustable", "adjustableRunTime", "always", "none", "onEnd", "outputTime",
                                  "runTime", "timeStep", "writeTime"},
                                 "timeStep")),
      interval_(settings.getOr("writeInterval", settings.getOr("outputInterval", 1.0))),
      start_(settings.getOr("timeStart", -HUGE_VAL)),
      end_(settings.getOr("timeEnd", HUGE_VAL))
{
}

bool FunctionList::Schedule::isDue(const Time& time) const
{
    const double halfStep = time.deltaT() / 2;
    if (control_ == "none" || time.value() < start_ - halfStep || time.value() > end_ + halfStep)
    {
        return false;
    }
    if (control_ == "timeStep")
    {
        return time.index() % std::max(std::llround(interval_), 1LL) == 0;
    }
    if (control_ == "writeTime" || control_ == "outputTime")
    {
        return time.writeTime();
    }
    if (control_ == "onEnd")
    {
        return !time.running();
    }
    const auto intervalsAt = [&](double value) { return std::floor((value - time.startTime()) / interval_); };
    return control_ == "always" || interval_ <= 0 ||
           intervalsAt(time.value() + halfStep) >
               intervalsAt(time.value() - time.deltaT() + time.deltaT0() / 2);
}

FunctionList::FunctionList(const FvMesh& mesh) : mesh_(mesh)
{
    if (!mesh.time().controlDict().found("functions") &&
        exists(mesh.time().caseFolder() / "system/functions"))
    {
        Info << "Warning: system/functions is not read unless controlDict has: functions { #include "
                "\"functions\" }\n";
    }
    read();
}

void FunctionList::endStep()
{
    if (revision_ != mesh_.time().revision())
    {
        read();
    }
    for (const auto& [name, function] : functions_)
    {
        if (function.object && function.schedule->isDue(mesh_.time()))
        {
            function.object->write();
        }
    }
}

void FunctionList::read()
{
    const bool running = mesh_.time().index() > mesh_.time().startIndex();
    revision_ = mesh_.time().revision();
    auto previous = std::exchange(functions_, {});
    const Dictionary entries = mesh_.time().controlDict().subDictOrEmpty("functions");
    for (const Entry& entry : entries.entries())
    {
        if (!entry.isDict())
        {
            continue;
        }
        const auto found = previous.find(entry.key);
        if (found != previous.end() && found->second.settings == entry.dictionary.toString())
        {
            functions_.insert(previous.extract(found));
            continue;
        }
        try
        {
            functions_.emplace(entry.key, make(entry.key, entry.dictionary));
        }
        catch (const Error& error)
        {
            // Every rank finds the same fault in an entry, and a slip in an edit must not cost the run.
            if (!running)
            {
                throw;
            }
            Info << fmt::format("Warning: the function '{}' is skipped: {}\n", entry.key, error.what());
        }
    }
}

FunctionList::Function FunctionList::make(const std::string& name, const Dictionary& settings) const
{
    Function function{settings.toString()};
    if (!settings.getOr("enabled", true))
    {
        return function;
    }
    const auto type = settings.get<std::string>("type");
    if (FunctionObject::Table::contains(type))
    {
        if (name.find('/') != std::string::npos || name == "..")
        {
            throw settings.error(fmt::format("'{}' cannot be the name of a folder in postProcessing", name));
        }
        function.schedule.emplace(settings);
        function.object = FunctionObject::Table::create(type, mesh_, name, settings);
    }
    else if (altersSolution(mesh_, type, settings))
    {
        throw settings.error("type",
                             fmt::format("the function object {} changes the solution and is not supported; "
                                         "remove it, or give it 'enabled false'",
                                         type));
    }
    else
    {
        Info << fmt::format("Warning: the function object '{}'{} is not supported, and is skipped\n", name,
                            type == name ? "" : " of type " + type);
    }
    return function;
}

} // namespace halocline::detail
