#include <monitors/monitor.hpp>

#include <monitors/detail/FunctionList.hpp>
#include <monitors/detail/Progress.hpp>
#include <monitors/detail/ResidualPlot.hpp>

namespace halocline
{
namespace
{

/// What the master shows of a run, refreshed about once a second.
class Display
{
public:
    void endStep(const FvMesh& mesh)
    {
        const Time& time = mesh.time();
        plot_.record(time.value(), mesh.shared<FvSolution>());
        const auto now = std::chrono::steady_clock::now();
        if (now >= nextRefresh_ || !time.running())
        {
            nextRefresh_ = now + std::chrono::seconds(1);
            plot_.save(time.caseFolder() / "postProcessing/residuals.svg");
            progress_.show(time);
        }
    }

private:
    detail::ResidualPlot plot_;
    detail::Progress progress_;
    std::chrono::steady_clock::time_point nextRefresh_;
};

} // namespace

void monitor(Simulation& run)
{
    const FvMesh& mesh = run.mesh();
    if (!run.arguments().found("noFunctionObjects"))
    {
        run.observe([functions = std::make_shared<detail::FunctionList>(mesh)] { functions->endStep(); });
    }
    if (UPstream::master(mesh.comm()))
    {
        run.observe([&mesh, display = std::make_shared<Display>()] { display->endStep(mesh); });
    }
}

} // namespace halocline
