#include <finiteVolume/flowReports.hpp>

#include <Pstream/Pstream.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/detail/SideSlices.hpp>
#include <finiteVolume/initialDeltaT.hpp>

namespace halocline
{
namespace
{

using detail::SideSlices;

/// What the log lines keep from step to step.
struct FlowTotals
{
    explicit FlowTotals(const FvMesh& mesh) : volume(gSum(mesh.V(), mesh.comm())) {}

    scalar volume;
    scalar continuityError = 0;
};

} // namespace

scalar reportCourantNumber(const FaceField<scalar>& phi)
{
    const FvMesh& mesh = phi.mesh();
    vector2D found = vector2D::Zero(); // the sum, and the largest over a cell's volume
    const auto join = [](const vector2D& a, const vector2D& b)
    { return vector2D(a[0] + b[0], std::max(a[1], b[1])); };
    mesh.shared<SideSlices>().sum(phi, SideSlices::Summand::magnitude,
                                  [&](IndexRange cells, const scalar* throughflows)
                                  {
                                      vector2D ofBlock = vector2D::Zero();
                                      for (localIndex i = 0; i < cells.size(); ++i)
                                      {
                                          const scalar flow = throughflows[i];
                                          ofBlock = join(ofBlock, {flow, flow / mesh.V()[cells.begin + i]});
                                      }
                                      found = join(found, ofBlock);
                                  });
    found = returnReduce(found, join, UPstream::msgType(), mesh.comm()) *
            static_cast<scalar>(mesh.time().deltaT() / 2);
    Info << fmt::format("Courant Number mean: {:g} max: {:g}\n", found[0] / mesh.shared<FlowTotals>().volume,
                        found[1]);
    return found[1];
}

void reportContinuityErrors(const FaceField<scalar>& phi)
{
    const FvMesh& mesh = phi.mesh();
    vector2D errors = vector2D::Zero();
    mesh.shared<SideSlices>().sum(phi, SideSlices::Summand::outflow,
                                  [&](IndexRange cells, const scalar* outflows)
                                  {
                                      const Eigen::Map<const Eigen::ArrayX<scalar>> block(outflows,
                                                                                          cells.size());
                                      errors += vector2D(block.abs().sum(), block.sum());
                                  });
    reduce(errors, sumOp<vector2D>(), UPstream::msgType(), mesh.comm());
    FlowTotals& totals = mesh.shared<FlowTotals>();
    errors *= static_cast<scalar>(mesh.time().deltaT()) / totals.volume;
    totals.continuityError += errors[1];
    Info << fmt::format("time step continuity errors : sum local = {:g}, global = {:g}, cumulative = {:g}\n",
                        errors[0], errors[1], totals.continuityError);
}

void setInitialDeltaT(Time& time, const FaceField<scalar>& phi)
{
    const Dictionary& controls = time.controlDict();
    if (time.index() != 0 || !controls.getOr("adjustTimeStep", false))
    {
        return;
    }
    const double courantNumber = reportCourantNumber(phi);
    const double step = std::min(time.deltaT() * std::min(controls.getOr("maxCo", 1.0) / courantNumber, 1.0),
                                 controls.getOr("maxDeltaT", time.deltaT()));
    // adjustDeltaT refuses the limits that would give any other.
    if (courantNumber > 1e-15 && step > 0)
    {
        time.setDeltaT(step);
    }
}

void adjustDeltaT(Time& time, scalar courantNumber)
{
    const Dictionary& controls = time.controlDict();
    if (!controls.getOr("adjustTimeStep", false))
    {
        return;
    }
    const double maxCo = controls.getOr("maxCo", 1.0);
    const double maxDeltaT = controls.getOr("maxDeltaT", std::numeric_limits<double>::max());
    if (maxCo <= 0 || maxDeltaT <= 0)
    {
        throw controls.error(maxCo <= 0 ? "maxCo" : "maxDeltaT", "maxCo and maxDeltaT must be positive");
    }
    // The step falls at once but rises slowly, which keeps it from oscillating.
    const double allowed = maxCo / (courantNumber + 1e-15);
    time.setDeltaT(std::min(std::min({allowed, 1 + allowed / 10, 1.2}) * time.deltaT(), maxDeltaT));
    Info << fmt::format("deltaT = {:g}\n", time.deltaT());
}

} // namespace halocline
