#pragma once

#include <fields/FvMesh.hpp>
#include <io/Arguments.hpp>

#include <chrono>
#include <functional>

namespace halocline
{

struct SolverInfo
{
    std::string name;
    std::string summary;

    /// A time that lacks one of these is passed over by `startFrom latestTime`.
    std::vector<std::string> requiredFields{};
    std::vector<Option> options{};
};

/// A solver's run on one case. Everything here is collective.
class Simulation
{
public:
    /// Refuses a case with settings that would change the solution and that Halocline lacks.
    Simulation(const Arguments& arguments, const std::vector<std::string>& requiredFields);

    const Arguments& arguments() const { return arguments_; }
    Time& time() { return time_; }
    FvMesh& mesh() { return *mesh_; }

    /// Ends the present step, writing it if it is due, and begins the next if there is one.
    /// `beforeStep` runs in between, where the time step may be set.
    bool loop(const std::function<void()>& beforeStep = {});

    /// `observer` is called at the end of each step, before it is written.
    void observe(std::function<void()> observer) { observers_.push_back(std::move(observer)); }

private:
    void endStep();

    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    const Arguments& arguments_;
    Time time_;
    std::unique_ptr<CaseStore> store_;
    std::unique_ptr<FvMesh> mesh_;
    std::vector<std::function<void()>> observers_;
    bool inStep_ = false;
};

/// The whole of a solver's main(): runProgram, with the options -reproducible and -lib.
int runSolver(int argc, char** argv, const SolverInfo& solver, const std::function<void(Simulation&)>& body);

} // namespace halocline
