#pragma once

#include <core/Registry.hpp>
#include <fields/FvMesh.hpp>
#include <io/Arguments.hpp>

#include <chrono>
#include <functional>

namespace halocline
{

class MemoryCase;
class Simulation;

/// What a case may ask for, and a solver must then add to its equations.
enum class CaseFeature
{
    /// constant/fvOptions or system/fvOptions; constant/fvModels and system/fvConstraints.
    fvOptions,

    /// constant/MRFProperties.
    MRF,

    /// constant/dynamicMeshDict.
    movingMesh
};

/// What a solver says of itself.
struct SolverInfo
{
    std::string name;    ///< As it is called
    std::string summary; ///< One line for -help

    /// A time that lacks one of these is passed over by `startFrom latestTime`.
    std::vector<std::string> requiredFields{};
    std::vector<Option> options{}; ///< Its own, beside those of every solver

    /// A case that uses any other feature is refused.
    std::vector<CaseFeature> handles{};
};

/// Where and how a Simulation runs.
struct RunSettings
{
    /// What a run is for.
    enum class Purpose
    {
        solve,

        /// One step that writes nothing, and lists all that is refused.
        dryRun,

        /// Function objects on stored times; see Simulation::postProcess.
        postProcess
    };

    /// Its ranks. Only they make the Simulation.
    Communicator comm = UPstream::worldComm;

    /// Empty for the default region.
    std::string region{};

    /// What its lines in the log begin with. By default that is the region; or, for a run on some of the
    /// job's ranks, the case's name.
    std::optional<std::string> logName{};

    /// As the option -reproducible.
    bool reproducible = false;

    /// Whether the case's function objects run.
    bool functionObjects = true;

    /// As the options -dry-run and -postProcess.
    Purpose purpose = Purpose::solve;
};

/// Follows every Simulation from a higher layer, as the function objects do. One of each registered type is
/// made with each Simulation. All calls are collective.
class RunObserver
{
public:
    /// Register with `Table::add<MyObserver>("name")`.
    using Table = Registry<RunObserver, Simulation&>;

    virtual ~RunObserver() = default;

    /// In a dry run, before the solver has read anything: passes what it can find to Simulation::refuse.
    virtual void survey() {}

    /// Once the solver's fields exist, before the first step.
    virtual void start() {}

    /// After a solver's `beforeStep` has had its chance to set the next time step.
    virtual void limitStep() {}

    /// At the end of each step, before it is written.
    virtual void endStep() {}

    /// After endStep() or visitTime(), once the time has been written if it was due.
    virtual void leaveTime() {}

    /// For a time that no step of this run has led to: a stored one, or that of a solver without steps.
    virtual void visitTime() {}

    /// After the last step has been written, or the last time visited.
    virtual void endRun() {}
};

/// A solver's run on one case. Everything here is collective over its ranks, but for the accessors.
class Simulation
{
public:
    /// Refuses a case with settings that would change the solution and that Halocline lacks.
    Simulation(const Arguments& arguments, const std::vector<std::string>& requiredFields);

    /// The case that `arguments` names. Its other options do not change `settings`.
    Simulation(const Arguments& arguments, const SolverInfo& solver, RunSettings settings);

    /// The case in a folder, for a program with several.
    Simulation(const std::filesystem::path& caseFolder, const SolverInfo& solver, RunSettings settings);

    /// A case in memory, which must outlive this.
    explicit Simulation(MemoryCase& source, RunSettings settings = {}, const SolverInfo& solver = {});

    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation();

    /// The command line. Not collective.
    const Arguments& arguments() const;

    /// The run's time. Not collective.
    Time& time();

    /// This rank's part of the mesh. Not collective.
    FvMesh& mesh();

    /// As given, with the log's name settled.
    const RunSettings& settings() const;

    /// Whether the case is a MemoryCase.
    bool inMemory() const;

    /// Saves time and memory, for a solver that promises three things: it asks for a field's old times within
    /// its first step or never, names the fields whose matrices give fluxes to Economies::setFluxRequired,
    /// and has no term that changes the field being assembled for. A parallel run also gets a BatchedInfo.
    /// With -lib it does nothing, since those models have made no promise.
    void economise();

    /// Starts the function objects, once the solver's fields exist. The first loop() calls it.
    void start();

    /// Ends the present step, writing it if it is due, and begins the next if there is one.
    /// `beforeStep` runs in between, where the time step may be set.
    bool loop(const std::function<void()>& beforeStep = {});

    /// For a solver without steps: runs the function objects on its result, and writes that.
    void finish();

    /// `observer` is called at the end of each step, before it is written.
    void observe(std::function<void()> observer);

    /// Calls `body` at each stored time that the arguments select. There its first loop() or finish() runs
    /// the function objects on the fields that it has read, and no step follows.
    void postProcess(const std::function<void(Simulation&)>& body);

    /// Calls `body`, and throws one Error with everything that has been refused.
    void dryRun(const std::function<void(Simulation&)>& body);

    /// Throws `fault`; but a dry run notes it, and goes on.
    void refuse(const Error& fault);

private:
    struct Data;

    void open(const SolverInfo& solver);
    void endStep();
    void endRun();

    std::unique_ptr<Data> data_;
};

/// The whole of a solver's main(): runProgram, with the options -reproducible, -lib, -region, -world,
/// -dry-run and -postProcess.
int runSolver(int argc, char** argv, const SolverInfo& solver, const std::function<void(Simulation&)>& body);

/// All ranks of the job. Under -world, UPstream::worldComm means only those of this solver. Not collective.
Communicator jobComm();

} // namespace halocline
