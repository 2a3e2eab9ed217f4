#include <finiteVolume/Simulation.hpp>

#include <Pstream/BatchedInfo.hpp>
#include <Pstream/warning.hpp>
#include <decomposition/openCase.hpp>
#include <fields/Economies.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/detail/caseChecks.hpp>
#include <io/unreadKeys.hpp>
#include <mesh/MemoryCase.hpp>

#include <fmt/ranges.h>

#include <ctime>

namespace halocline
{
namespace
{

using Purpose = RunSettings::Purpose;

/// The command line that would name this case and no more.
Arguments argumentsFor(const std::filesystem::path& caseFolder, const SolverInfo& solver)
{
    const std::array words{"", "-case", caseFolder.c_str()};
    return {static_cast<int>(words.size()), words.data(), {.name = solver.name, .summary = solver.summary}};
}

} // namespace

struct Simulation::Data
{
    Data(Arguments given, RunSettings wanted, MemoryCase* source)
        : arguments(std::move(given)), settings(std::move(wanted)), memory(source)
    {
        if (UPstream::myProcNo(settings.comm) < 0)
        {
            throw Error("a Simulation must be made by the members of its communicator alone");
        }
        const bool partOfJob = UPstream::nProcs(settings.comm) < UPstream::nProcs(jobComm());
        const std::string caseName =
            memory != nullptr ? arguments.program() : arguments.caseFolder().filename().string();
        settings.logName =
            settings.logName.value_or(settings.region.empty() && partOfJob ? caseName : settings.region);
        // Ranks that run several regions speak for each only inside its calls.
        if (partOfJob)
        {
            log.emplace(settings.comm, *settings.logName);
        }
        time.emplace(arguments.caseFolder(), settings.comm, memory != nullptr ? memory->texts() : nullptr);
    }

    void tell(void (RunObserver::*event)()) const
    {
        for (const auto& observer : observers)
        {
            (*observer.*event)();
        }
    }

    std::chrono::steady_clock::time_point born = std::chrono::steady_clock::now();
    Arguments arguments;
    RunSettings settings;
    MemoryCase* memory;
    std::optional<BatchedInfo> batchedInfo;
    std::optional<LogScope> log;
    std::optional<Time> time;
    std::unique_ptr<CaseStore> store;
    std::unique_ptr<FvMesh> mesh;
    std::vector<std::unique_ptr<RunObserver>> observers;
    std::vector<std::function<void()>> stepObservers;
    std::vector<std::string> refusals;
    /// The count of edits when unread keys were last looked for.
    int auditedEdits = -1;
    bool solves = false;
    bool started = false;
    bool inStep = false;
    bool ended = false;

    /// In postProcess: whether the present time is still to be visited, and whether it is the last.
    bool visitDue = false;
    bool lastVisit = true;
};

Simulation::Simulation(const Arguments& arguments, const std::vector<std::string>& requiredFields)
    : Simulation(arguments, {arguments.program(), "", requiredFields},
                 {.reproducible = arguments.found("reproducible"),
                  .functionObjects = !arguments.found("noFunctionObjects")})
{
}

Simulation::Simulation(const Arguments& arguments, const SolverInfo& solver, RunSettings settings)
    : data_(std::make_unique<Data>(arguments, std::move(settings), nullptr))
{
    open(solver);
}

Simulation::Simulation(const std::filesystem::path& caseFolder, const SolverInfo& solver,
                       RunSettings settings)
    : Simulation(argumentsFor(caseFolder, solver), solver, std::move(settings))
{
}

Simulation::Simulation(MemoryCase& source, RunSettings settings, const SolverInfo& solver)
    : data_(std::make_unique<Data>(argumentsFor(".", solver), std::move(settings), &source))
{
    open(solver);
}

Simulation::~Simulation() = default;

void Simulation::open(const SolverInfo& solver)
{
    Data& d = *data_;
    const Purpose purpose = d.settings.purpose;
    const LogScope log(d.settings.comm, d.settings.logName.value_or(""));
    if (purpose != Purpose::postProcess)
    {
        detail::refuseUnhandledFeatures(*this, solver.handles);
    }
    // Each function object answers for its own entries.
    time().controlDict().ignore({"functions"});
    time().controlDict().audit();
    detail::warnOfLibraries(time().controlDict());
    {
        const WorldScope ours(d.settings.comm);
        d.store = d.memory != nullptr ? openMemoryCase(*d.memory) : openCase(d.arguments.caseFolder());
        d.store->setRegion(d.settings.region);
        if (purpose == Purpose::solve)
        {
            d.store->requireWritable();
        }
        const MeshPart part = d.store->readMesh();
        d.mesh = std::make_unique<FvMesh>(part, time(), *d.store, d.settings.reproducible);
        mesh().setLogName(d.settings.logName.value_or(""));
        if (purpose == Purpose::solve)
        {
            d.store->start(time(), solver.requiredFields);
        }
        else if (purpose == Purpose::dryRun)
        {
            d.store->setClock(time(), d.store->chooseStart(time(), solver.requiredFields));
            time().makeDryRun();
        }
        if (d.memory == nullptr)
        {
            const int nRanks = UPstream::nProcs();
            Info << fmt::format("Halocline {} {}: {} cells on {} rank{}{}\n", HALOCLINE_VERSION,
                                d.arguments.program(), mesh().nGlobalCells(), nRanks, nRanks == 1 ? "" : "s",
                                purpose == Purpose::postProcess ? "" : ", from time " + time().name());
            detail::describeMesh(mesh(), part.mesh.points);
            Info << nl;
        }
    }
    d.solves = mesh().hasDictionary("system/fvSolution");
    for (const std::string& name : RunObserver::Table::names())
    {
        d.observers.push_back(RunObserver::Table::create(name, *this));
    }
}

void Simulation::economise()
{
    if (!arguments().found("lib"))
    {
        mesh().shared<Economies>().begin();
        if (UPstream::parRun() && !inMemory())
        {
            data_->batchedInfo.emplace();
        }
    }
}

const Arguments& Simulation::arguments() const
{
    return data_->arguments;
}

Time& Simulation::time()
{
    return *data_->time; // NOLINT(bugprone-unchecked-optional-access): Data's constructor makes it.
}

FvMesh& Simulation::mesh()
{
    return *data_->mesh;
}

const RunSettings& Simulation::settings() const
{
    return data_->settings;
}

bool Simulation::inMemory() const
{
    return data_->memory != nullptr;
}

void Simulation::observe(std::function<void()> observer)
{
    data_->stepObservers.push_back(std::move(observer));
}

void Simulation::start()
{
    if (!std::exchange(data_->started, true))
    {
        const LogScope log = mesh().logScope();
        data_->tell(&RunObserver::start);
    }
}

bool Simulation::loop(const std::function<void()>& beforeStep)
{
    Data& d = *data_;
    if (d.settings.purpose == Purpose::postProcess)
    {
        // Without a step, what only a step reads is no leftover.
        takeUnreadKeys();
        finish();
        return false;
    }
    start();
    const LogScope log = mesh().logScope();
    if (d.inStep)
    {
        endStep();
    }
    else if (!time().running())
    {
        takeUnreadKeys();
    }
    d.inStep = time().running();
    if (!d.inStep)
    {
        endRun();
        return false;
    }
    if (beforeStep)
    {
        beforeStep();
        d.tell(&RunObserver::limitStep);
    }
    time().advance();
    mesh().storeOldTimes();
    if (d.solves)
    {
        mesh().shared<FvSolution>().forgetSolves();
    }
    Info << "Time = " << time().name() << "\n\n";
    return true;
}

void Simulation::endStep()
{
    const int editsBefore = time().dictionaries().nEdits();
    time().poll();
    // Function objects come first, since one of them may make this a write time.
    data_->tell(&RunObserver::endStep);
    for (const auto& observer : data_->stepObservers)
    {
        observer();
    }
    // An edit's entries are read by the step after it.
    if (editsBefore == time().dictionaries().nEdits() &&
        std::exchange(data_->auditedEdits, editsBefore) != editsBefore)
    {
        warnOfUnreadKeys(mesh().comm());
    }
    if (time().writeTime())
    {
        mesh().write();
    }
    data_->tell(&RunObserver::leaveTime);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - data_->born;
    Info << fmt::format("ExecutionTime = {:.2f} s  ClockTime = {:.0f} s\n\n",
                        static_cast<double>(std::clock()) / CLOCKS_PER_SEC, elapsed.count());
}

void Simulation::endRun()
{
    if (!std::exchange(data_->ended, true))
    {
        if (data_->solves)
        {
            mesh().shared<FvSolution>().reportUnconverged();
        }
        data_->tell(&RunObserver::endRun);
    }
}

void Simulation::finish()
{
    Data& d = *data_;
    if (d.settings.purpose == Purpose::postProcess && !std::exchange(d.visitDue, false))
    {
        return;
    }
    start();
    const LogScope log = mesh().logScope();
    d.tell(&RunObserver::visitTime);
    mesh().write();
    d.tell(&RunObserver::leaveTime);
    if (d.lastVisit)
    {
        endRun();
    }
}

void Simulation::postProcess(const std::function<void(Simulation&)>& body)
{
    Data& d = *data_;
    if (d.settings.purpose != Purpose::postProcess)
    {
        throw Error("Simulation::postProcess needs RunSettings::Purpose::postProcess");
    }
    const WorldScope ours(d.settings.comm);
    const LogScope log = mesh().logScope();
    mesh().keepStoredTimes();
    std::vector<Instant> times = d.store->times();
    if (d.arguments.selectsTimes() || d.arguments.found("noZero"))
    {
        times = d.arguments.selectTimes(times);
    }
    if (times.empty())
    {
        throw Error("{}: no time is selected", d.arguments.caseFolder().string());
    }
    for (const Instant& instant : times)
    {
        d.store->setClock(time(), instant);
        d.visitDue = true;
        d.lastVisit = &instant == &times.back();
        Info << "Time = " << time().name() << "\n\n";
        body(*this);
        d.stepObservers.clear();
    }
}

void Simulation::dryRun(const std::function<void(Simulation&)>& body)
{
    Data& d = *data_;
    if (d.settings.purpose != Purpose::dryRun)
    {
        throw Error("Simulation::dryRun needs RunSettings::Purpose::dryRun");
    }
    // A survey cannot tell what the solver will use, so its findings count only if the step fails.
    std::vector<std::string> certain = std::exchange(d.refusals, {});
    d.tell(&RunObserver::survey);
    const std::vector<std::string> suspected = std::exchange(d.refusals, std::move(certain));
    try
    {
        body(*this);
    }
    catch (const Error& fault)
    {
        refuse(fault);
        std::ranges::for_each(suspected, [&](const std::string& text) { refuse(Error(text)); });
    }
    if (!d.refusals.empty())
    {
        throw Error("the dry run has found {} fault{}:\n  {}", d.refusals.size(),
                    d.refusals.size() == 1 ? "" : "s", fmt::join(d.refusals, "\n  "));
    }
    Info << "The dry run has found no fault, and has written nothing\n";
}

void Simulation::refuse(const Error& fault)
{
    if (data_->settings.purpose != Purpose::dryRun)
    {
        throw Error(fault);
    }
    // Two messages that name one file, line and entry are about one fault.
    const auto place = [](std::string_view text)
    {
        const std::size_t entry = text.find(": entry '");
        return entry == std::string_view::npos ? text : text.substr(0, text.find(": ", entry + 2));
    };
    if (std::ranges::find(data_->refusals, place(fault.what()), place) == data_->refusals.end())
    {
        data_->refusals.emplace_back(fault.what());
    }
}

} // namespace halocline
