#include <finiteVolume/Simulation.hpp>

#include <decomposition/openCase.hpp>
#include <finiteVolume/FvSolution.hpp>

#include <dlfcn.h>

#include <ctime>

namespace halocline
{
namespace
{

void refuseMissingFeatures(const std::filesystem::path& caseFolder)
{
    const auto readIfPresent = [&](const std::string& name)
    {
        const auto path = caseFolder / name;
        return exists(path) || exists(caseFolder / (name + ".gz")) ? Dictionary::read(path) : Dictionary();
    };
    for (const std::string name : {"constant/fvOptions", "system/fvOptions", "constant/fvModels",
                                   "system/fvConstraints", "constant/MRFProperties"})
    {
        const Dictionary file = readIfPresent(name);
        for (const Entry& entry : file.entries())
        {
            if (entry.isDict() && entry.dictionary.getOr("active", true))
            {
                throw file.error(entry.key,
                                 fmt::format("{} is not supported, and '{}' would change the solution",
                                             name.substr(name.find('/') + 1), entry.key));
            }
        }
    }
    const Dictionary motion = readIfPresent("constant/dynamicMeshDict");
    if (!motion.empty() && motion.getOr<std::string>("dynamicFvMesh", "") != "staticFvMesh")
    {
        throw motion.error("dynamicFvMesh", "a moving mesh is not supported");
    }
}

void loadLibraries(const Arguments& arguments)
{
    if (!arguments.found("lib"))
    {
        return;
    }
    const std::string& text = arguments.text("lib");
    for (const std::string& name :
         text.starts_with('(') ? arguments.get<std::vector<std::string>>("lib") : std::vector{text})
    {
        if (dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr)
        {
            throw Error("-lib: {}", dlerror());
        }
    }
}

} // namespace

Simulation::Simulation(const Arguments& arguments, const std::vector<std::string>& requiredFields)
    : arguments_(arguments), time_(arguments.caseFolder())
{
    refuseMissingFeatures(arguments.caseFolder());
    if (time_.controlDict().found("libs"))
    {
        Info << "Warning: controlDict's libs are not loaded, since a case is only data; see -lib\n";
    }
    store_ = openCase(arguments.caseFolder());
    mesh_ = std::make_unique<FvMesh>(store_->readMesh(), time_, *store_, arguments.found("reproducible"));
    store_->start(time_, requiredFields);
    const int nRanks = UPstream::nProcs(mesh_->comm());
    Info << fmt::format("Halocline {} {}: {} cells on {} rank{}, from time {}\n\n", HALOCLINE_VERSION,
                        arguments.program(), mesh_->nGlobalCells(), nRanks, nRanks == 1 ? "" : "s",
                        time_.name());
}

bool Simulation::loop(const std::function<void()>& beforeStep)
{
    if (inStep_)
    {
        endStep();
    }
    inStep_ = time_.running();
    if (!inStep_)
    {
        return false;
    }
    if (beforeStep)
    {
        beforeStep();
    }
    time_.advance();
    mesh_->storeOldTimes();
    mesh_->shared<FvSolution>().forgetSolves();
    Info << "Time = " << time_.name() << "\n\n";
    return true;
}

void Simulation::endStep()
{
    time_.poll();
    for (const auto& observer : observers_)
    {
        observer();
    }
    if (time_.writeTime())
    {
        mesh_->write();
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
    Info << fmt::format("ExecutionTime = {:.2f} s  ClockTime = {:.0f} s\n\n",
                        static_cast<double>(std::clock()) / CLOCKS_PER_SEC, elapsed.count());
}

int runSolver(int argc, char** argv, const SolverInfo& solver, const std::function<void(Simulation&)>& body)
{
    retainFreedMemory();
    ProgramInfo program{
        .name = solver.name, .summary = solver.summary, .parallel = true, .options = solver.options};
    program.options.push_back({"reproducible", "", "write the same bytes on any rank count and partition"});
    program.options.push_back({"lib", "FILE", "load a library of further models, or a (list) of them"});
    return runProgram(argc, argv, program,
                      [&](const Arguments& arguments)
                      {
                          loadLibraries(arguments);
                          Simulation simulation(arguments, solver.requiredFields);
                          body(simulation);
                          Info << "End\n";
                      });
}

} // namespace halocline
