// Each explicit operator against a formula that it must give exactly.

#include <support/Box.hpp>

namespace
{

using namespace halocline;
using namespace halocline::tests;

const vector slope(2, -3, 0.5);
const tensor slopes{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}};

scalar plane(const vector& x)
{
    return 1 + (slope & x);
}

vector linearFlow(const vector& x)
{
    return x & slopes;
}

TEST(Fvc, DifferentiatesALinearFieldOnASkewedGradedMesh)
{
    const Box box({.shear = 0.4, .grading = 3});
    const auto s = box.cells("s", plane);
    const auto U = box.cells("U", linearFlow);
    EXPECT_LT(errorOf(fvc::grad(s), always(slope)), rounding);
    EXPECT_LT(errorOf(fvc::grad(s, "fit"), always(slope), true), rounding);
    EXPECT_LT(errorOf(fvc::grad(U, "limited"), always(slopes), true), rounding);
    EXPECT_LT(errorOf(fvc::grad(fvc::interpolate(U)), always(slopes)), rounding);
    EXPECT_LT(errorOf(fvc::div(U), always(16)), rounding);
    EXPECT_LT(errorOf(fvc::div(fvc::flux(U)), always(16)), rounding);
    EXPECT_LT(errorOf(fvc::curl(U), always(vector(-2, 4, -2))), rounding);
    EXPECT_LT(errorOf(fvc::div(s * slopes), always(slope & slopes)), rounding);
    EXPECT_LT(errorOf(fvc::div(s * symm(slopes)), always(slope & symm(slopes))), rounding);
    EXPECT_LT(errorOf(fvc::reconstruct(box.flux(slope)), always(slope)), rounding);
    EXPECT_LT(errorOf(fvc::laplacian(s), always(0), true), 1e-9);
    EXPECT_LT(errorOf(fvc::laplacian(s * symm(slopes)), always(zero<symmTensor>()), true), 1e-8);
    EXPECT_LT(
        distance(fvc::interpolate(s), 1 + (slope & fvc::Cf(box.mesh)) / dimensionedScalar(dimLength, 1)),
        rounding);
    EXPECT_LT(distance(fvc::interpolate(U) & box.mesh.Sf(), fvc::flux(U)), rounding);
    EXPECT_NEAR(fvc::domainIntegrate(s).value(), plane({0.7, 0.5, 0.5}), rounding);

    // Only the corrected scheme sees the true normal.
    const auto inside = [&](const FaceField<scalar>& found)
    {
        const auto error = mag(found * fvc::magSf(box.mesh) - (slope & fvc::Sf(box.mesh)));
        return gMax(error.values().first(box.mesh.nInternalFaces()));
    };
    EXPECT_LT(inside(fvc::snGrad(s)), rounding);
    EXPECT_GT(inside(fvc::snGrad(s, "plain")), 1e-3);
    EXPECT_LT(distance(fvc::snGradFlux(s, s), fvc::interpolate(s) * fvc::snGrad(s) * fvc::magSf(box.mesh)),
              rounding);
}

TEST(Fvc, KeepsGausssSumWhereEmptyPatchesLeaveCellsOpen)
{
    // A nozzle of one dimension, whose section is 1 + x. A uniform 1 then has the gradient 1 / (1 + x).
    MemoryCase nozzle(R"(vertices ((0 0 0) (1 0 0) (1 2 0) (0 1 0) (0 0 1) (1 0 1) (1 2 1) (0 1 1));
        blocks (hex (0 1 2 3 4 5 6 7) (21 1 1) simpleGrading (1 1 1));
        boundary (ends { type wall; faces ((0 4 7 3) (1 2 6 5)); });)");
    nozzle.set("system/controlDict", "endTime 1; deltaT 1; writeInterval 2;");
    nozzle.set("system/fvSchemes", "gradSchemes { default Gauss linear; }");
    const Box box(std::move(nozzle));
    const auto gradient = fvc::grad(box.cells("one", always(scalar{1})));
    EXPECT_LT(errorOf(gradient, [](const vector& x) { return vector(1 / (1 + x[0]), 0, 0); }), 1e-3);
}

TEST(Fvc, LeavesOutTheGhostsOfADivergenceIfAsked)
{
    const Box box({.shear = 0.4, .grading = 3});
    const auto found = fvc::div(fvc::flux(box.cells("U", linearFlow)), Ghosts::unread);
    EXPECT_LT(errorOf(found, always(16)), rounding);
    EXPECT_EQ(std::ranges::count(found.values(), 0), found.size() - box.mesh.nCells());
}

TEST(Fvc, DiffusesAQuadraticFieldWithAnyCoefficient)
{
    const Box box;
    const auto q = box.cells("q", [](const vector& x) { return x[0] * x[0] + 3 * x[0] * x[1]; });
    const auto D = box.cells("D", [](const vector& x) { return 1 + x[0]; });
    const auto varying = [](const vector& x) { return 2 + 4 * x[0] + 3 * x[1]; };
    const symmTensor K{2, 0.5, 0, 1, 0, 1};
    EXPECT_LT(errorOf(fvc::laplacian(3, q), always(6), true), rounding);
    EXPECT_LT(errorOf(fvc::laplacian(D, q), varying, true), rounding);
    EXPECT_LT(errorOf(fvc::laplacian(fvc::interpolate(D), q), varying, true), rounding);
    EXPECT_LT(errorOf(fvc::laplacian(K, q), always(7), true), rounding);
    EXPECT_LT(errorOf(fvc::laplacian(CellField<tensor>(box.mesh, "K", asTensor(K)), q), always(7), true),
              rounding);
}

TEST(Fvc, ConvectsByTheSchemeThatIsNamed)
{
    const Box box;
    const surfaceScalarField phi("phi", box.flux({2, 0, 0}));
    const auto q = box.cells("q", [](const vector& x) { return x[0] * x[0]; });
    constexpr scalar h = 1.0 / 6;
    EXPECT_LT(errorOf(fvc::div(phi, q), [](const vector& x) { return 4 * x[0]; }, true), rounding);
    EXPECT_LT(
        errorOf(fvc::div(phi, q, "up"), [](const vector& x) { return 4 * x[0] - 2 * h; }, true), rounding);
    EXPECT_LT(distance(fvc::flux(phi, q, "up"), phi * fvc::interpolate(q, "up")), rounding);
    EXPECT_LT(distance(fvc::interpolate(q, phi, "given"), fvc::interpolate(q, "up")), rounding);

    const auto s = box.cells("s", plane);
    EXPECT_LT(errorOf(fvc::div(phi, s * slopes, "second"), always(tensor(4 * slopes))), rounding);
    EXPECT_LT(errorOf(fvc::div(phi, s, "tvd"), always(4)), rounding);
}

TEST(Fvc, SumsAndAveragesOverFaces)
{
    const Box box;
    EXPECT_LT(errorOf(fvc::surfaceSum(fvc::magSf(box.mesh)), always(2 * (1.0 / 30 + 1.0 / 20 + 1.0 / 24))),
              rounding);
    EXPECT_LT(errorOf(fvc::average(box.cells("s", plane)), plane), rounding);
    EXPECT_LT(errorOf(fvc::average(fvc::Cf(box.mesh)), [](const vector& x) { return x; }), rounding);
}

TEST(Fvc, LimitsAGradientToItsNeighboursRange)
{
    const Box box;
    const auto step =
        box.cells("step", [](const vector& x) { return x[0] < 0.5   ? 0
                                                       : x[0] < 0.7 ? 0.1
                                                                    : 1; });
    const auto at = [](const vector& x) { return std::abs(x[0] - 7.0 / 12) < 0.01; };
    EXPECT_LT(errorOf(fvc::grad(step, "limited").component(0),
                      [&](const vector& x) { return at(x) ? 0.1 * 12 : 0; }),
              rounding);
}

TEST(Gradients, AreKeptUntilTheFieldChangesHoweverItIsWritten)
{
    const Box box;
    volScalarField s("s", box.cells("s", plane));
    const std::span<scalar> heldAllAlong = s.values();
    const auto first = fvc::sharedGrad(s);
    EXPECT_EQ(fvc::sharedGrad(s)->data(), first->data());
    EXPECT_EQ(fvc::sharedGrad(s, "sameScheme")->data(), first->data());
    EXPECT_NE(fvc::sharedGrad(s, "fit")->data(), first->data());

    std::ranges::for_each(heldAllAlong, [](scalar& value) { value *= 2; });
    EXPECT_LT(errorOf(fvc::grad(s), always(vector(2 * slope))), rounding);
    EXPECT_LT(errorOf(*first, always(slope)), rounding);

    // One rank alone changes its boundary values, which its neighbours' ghosts of the gradient must show.
    for (localIndex face = box.mesh.nInternalFaces(); UPstream::master() && face < box.mesh.nFaces(); ++face)
    {
        s[box.mesh.slot(face)] = 9;
    }
    EXPECT_EQ(distance(fvc::interpolate(fvc::grad(s)), fvc::interpolate(fvc::grad(1 * s))), 0);
}

} // namespace
