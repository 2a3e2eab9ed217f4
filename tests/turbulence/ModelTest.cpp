// Turbulence models and wall functions against formulas, in a box made in memory.

#include <support/Box.hpp>
#include <turbulence/TurbulenceModel.hpp>
#include <turbulence/detail/blendingTanh.hpp>
#include <turbulence/detail/inverseSixthRoot.hpp>
#include <turbulence/wallDistance.hpp>

namespace
{

using namespace halocline;
using namespace halocline::tests;

/// A still fluid with uniform k, dissipation and nut, whose walls take `nutWall`.
MemoryCase turbulentBox(const std::string& model, const std::string& nutWall = "calculated")
{
    MemoryCase source = boxCase();
    source.set("constant/transportProperties", "nu 1e-4;");
    source.set("constant/turbulenceProperties", "simulationType RAS; RAS { model " + model + "; }");
    const auto put = [&](const std::string& name, const std::string& dimensions, const std::string& value,
                         const std::string& type)
    {
        source.setField("0/" + name, fmt::format(R"(dimensions [0 {} 0 0]; internalField uniform {};
            boundaryField {{ ".*" {{ type {}; value $internalField; }} }})",
                                                 dimensions, value, type));
    };
    put("U", "1 -1", "(0 0 0)", "noSlip");
    put("k", "2 -2", "2", "zeroGradient");
    put("epsilon", "2 -3", "3", "zeroGradient");
    put("omega", "0 -1", "5", "zeroGradient");
    put("nut", "2 -1", "0", nutWall);
    return source;
}

struct Flow : Box
{
    using Box::Box;

    const volScalarField& field(const std::string& name) const
    {
        return mesh.lookupField<volScalarField>(name);
    }

    volVectorField U{mesh, "U"};
    surfaceScalarField phi{"phi", fvc::flux(U)};
    std::unique_ptr<TurbulenceModel> model = TurbulenceModel::New(U, phi);
};

TEST(KEpsilon, DecaysAsItsEquationsSay)
{
    Flow flow(turbulentBox("kEpsilon"));
    flow.run.loop();
    flow.model->correct();
    const scalar epsilon = 3 / (1 + 0.5 * 1.92 * 3 / 2);
    const scalar k = 2 / (1 + 0.5 * epsilon / 2);
    EXPECT_LT(errorOf(flow.field("epsilon"), always(epsilon)), rounding);
    EXPECT_LT(errorOf(flow.field("k"), always(k)), rounding);
    EXPECT_LT(errorOf(flow.model->nuEff(), always(0.09 * k * k / epsilon + 1e-4)), rounding);
    EXPECT_EQ(flow.mesh.findObject<TurbulenceModel>(), flow.model.get());
}

TEST(KOmega, DecaysAsItsEquationsSay)
{
    // In so small a box, all of the SST model's cells take its inner constants.
    for (const auto& [model, beta] : {std::pair("kOmega", 0.072), std::pair("kOmegaSST", 0.075)})
    {
        Flow flow(turbulentBox(model));
        flow.run.loop();
        flow.model->correct();
        const scalar omega = 5 / (1 + 0.5 * beta * 5);
        EXPECT_LT(errorOf(flow.field("omega"), always(omega)), rounding) << model;
        EXPECT_LT(errorOf(flow.field("nut"), always(2 / (1 + 0.5 * 0.09 * omega) / omega)), rounding)
            << model;
    }
}

TEST(WallFunction, GivesTheLogarithmicLaw)
{
    const Flow flow(turbulentBox("kEpsilon", "nutkWallFunction"));
    const scalar yPlus = pow025(0.09) * std::sqrt(2.0) / 8 / 1e-4;
    const auto onWall = flow.field("nut").on(flow.mesh.patches()[flow.mesh.findPatchID("zLow")]);
    EXPECT_NEAR(gMax(onWall), 1e-4 * (0.41 * yPlus / std::log(9.8 * yPlus) - 1), rounding);
}

TEST(WallDistance, IsThatToTheNearestSide)
{
    const Box box;
    EXPECT_LT(errorOf(wallDistance(box.mesh),
                      [](const vector& x) { return std::min(x.minCoeff(), 1 - x.maxCoeff()); }),
              rounding);
}

TEST(Transport, FollowsAnEditOfTheProperties)
{
    Flow flow(turbulentBox("kEpsilon"));
    flow.run.loop();
    flow.source.set("constant/transportProperties", "nu 0.5;");
    flow.run.loop();
    EXPECT_LT(errorOf(flow.model->nuEff() - flow.field("nut"), always(0.5)), rounding);
}

TEST(InverseSixthRoot, IsTheLibrarysToRounding)
{
    for (int step = -3000; step < 10000; ++step)
    {
        const double x = std::pow(1.01, step);
        EXPECT_NEAR(detail::inverseSixthRoot(x) * std::sqrt(std::cbrt(x)), 1,
                    8 * std::numeric_limits<scalar>::epsilon())
            << x;
    }
}

TEST(BlendingTanh, IsTheLibrarysToRounding)
{
    for (int step = 0; step < 5000; ++step)
    {
        const double x = 1e-9 * std::pow(1.01, step);
        EXPECT_NEAR(detail::blendingTanh(x), std::tanh(x), 4e-16) << x;
    }
}

} // namespace
