// Functions, products and dimensions, on values and on fields.

#include <fields/derivedSums.hpp>
#include <support/Box.hpp>

namespace
{

using namespace halocline;
using namespace halocline::tests;

const tensor general{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}};

TEST(Values, FollowTheirDefinitions)
{
    const vector a(1, 2, 3);
    const vector b(-1, 0, 2);
    EXPECT_EQ(a & b, 5);
    EXPECT_EQ((a + b) & b, 10);
    EXPECT_EQ(a ^ b, vector(4, -5, 2));
    EXPECT_EQ(a * b, (tensor{{-1, 0, 2}, {-2, 0, 4}, {-3, 0, 6}}));
    EXPECT_EQ(a & general, vector(30, 36, 45));
    EXPECT_EQ(general & a, vector(14, 32, 53));
    EXPECT_EQ(general && general, 304);
    EXPECT_EQ(sqr(a), (symmTensor{1, 2, 3, 4, 6, 9}));
    EXPECT_EQ(magSqr(sqr(a)), 196);
    EXPECT_EQ(mag(sqr(a)), 14);
    EXPECT_EQ(symm(general), (symmTensor{1, 3, 5, 5, 7, 10}));
    EXPECT_EQ(symm(general) + skew(general), general);
    EXPECT_EQ(T(general)(0, 1), 4);
    EXPECT_EQ(tr(general), 16);
    EXPECT_NEAR(tr(dev(general)), 0, rounding);
    EXPECT_NEAR(tr(dev2(symm(general))), -16, rounding);
    EXPECT_EQ(det(general), -3);
    EXPECT_LT(mag((inv(general) & general) - I), rounding);
    EXPECT_EQ(max(a, b), a);
    EXPECT_EQ(vector(pos(0), pos0(0), sign(-2)), vector(0, 1, -1));
}

TEST(Fields, TakeFunctionsAndProductsSlotBySlot)
{
    const Box box;
    const auto s = box.cells("s", [](const vector& x) { return 1 + x[0]; });
    const auto U = box.cells("U", [](const vector& x) { return x; });
    const auto G = s * general;
    EXPECT_LT(errorOf(pow(s, 1.5) - sqrt(s) * s + exp(log(s)), [](const vector& x) { return 1 + x[0]; }),
              rounding);
    EXPECT_LT(errorOf(clamp(s, 1.2, 1.7), [](const vector& x) { return std::clamp(1 + x[0], 1.2, 1.7); }),
              rounding);
    EXPECT_LT(errorOf(mag(U) * pos(s - 1.5), [](const vector& x) { return x[0] > 0.5 ? x.norm() : 0; }),
              rounding);
    EXPECT_LT(errorOf(U & G, [](const vector& x) -> vector { return (1 + x[0]) * general.transpose() * x; }),
              rounding);
    EXPECT_LT(distance(G.T() & U, U & G), rounding);
    EXPECT_LT(distance(tr(U * U), magSqr(U)), rounding);
    EXPECT_LT(distance(symm(G) + skew(G), G), rounding);
    EXPECT_LT(distance(dev(G) && G, magSqr(G) - sqr(tr(G)) / 3), 1e-9);
    EXPECT_LT(distance((U ^ vector(0, 0, 1)).component(0), U.component(1)), rounding);
    EXPECT_EQ((dev2(T(G)) * 2).name(), "(dev2(T((s*constant)))*2)");
}

TEST(Fields, KeepWhatTheirConditionsFixWhenAssigned)
{
    const Box box;
    auto types = box.everywhere("zeroGradient");
    types[0] = "fixedValue";
    volScalarField a("a", CellField<scalar>(box.mesh, {}, 3), types);
    const volScalarField b("b", CellField<scalar>(box.mesh, {}, 4));
    const auto check = [&](scalar inside)
    {
        EXPECT_EQ(errorOf(a, always(inside)), 0);
        EXPECT_EQ(gMax(a.on(box.mesh.patches()[0])), 3);
        EXPECT_EQ(a.name(), "a");
    };
    a += b;
    check(7);
    a *= 2.0;
    check(14);
    a /= b;
    check(3.5);
    a = 0.0;
    check(0);
    a = b;
    check(4);
    a.forceAssign(b);
    EXPECT_EQ(gMin(a), 4);
}

TEST(Dimensions, AreWorkedOutAndChecked)
{
    const Box box;
    volScalarField heat("heat", CellField<scalar>(box.mesh, {}, dimensionedScalar(dimTemperature, 2)));
    const auto x = fvc::C(box.mesh);
    const dimensionedScalar nu("nu", dimViscosity, 1e-5);
    EXPECT_EQ((nu * heat / magSqr(x)).dimensions(), dimTemperature / dimTime);
    EXPECT_EQ(sqrt(2 * nu).dimensions(), (Dimensions{0, 1, -0.5}));
    EXPECT_EQ(fvc::laplacian(nu, heat).dimensions(), dimTemperature / dimTime);
    EXPECT_EQ(fvc::domainIntegrate(heat).dimensions(), dimTemperature * dimVolume);
    EXPECT_THAT([&] { heat + mag(x); },
                throwsWith("heat has [0 0 0 1 0 0 0], but mag(C) has [0 1 0 0 0 0 0]"));
    EXPECT_THAT([&] { heat = nu; }, throwsWith("nu has [0 2 -1"));
    EXPECT_THAT([&] { exp(heat); }, throwsWith("a pure number"));
    EXPECT_THAT([&] { solve(fvm::ddt(heat) == heat); }, throwsWith("ddt(heat) has [0 0 -1 1"));

    // A plain number, and a field that was made without dimensions, match any.
    EXPECT_EQ((max(heat, 0) + 1 + CellField<scalar>(box.mesh, "any", 1)).dimensions(), dimTemperature);
}

TEST(Fields, OfTwoMeshesDoNotMix)
{
    const Box one;
    const Box other;
    volScalarField a("a", CellField<scalar>(one.mesh, {}, 1));
    const CellField<scalar> b(other.mesh, "b", 1);
    EXPECT_THAT([&] { a* b; }, throwsWith("a and b are fields of two different meshes"));
    EXPECT_THAT([&] { a = b; }, throwsWith("two different meshes"));
    EXPECT_THAT([&] { (void)fvm::Sp(b, a); }, throwsWith("two different meshes"));
    EXPECT_THAT([&] { fvc::laplacian(b, a); }, throwsWith("two different meshes"));
}

TEST(Reductions, CountEachCellAndFaceOnce)
{
    const Box box;
    EXPECT_NEAR(gSum(fvc::magSf(box.mesh)), 7 + 6 + 5, rounding);
    EXPECT_NEAR(gMax(fvc::magSf(box.mesh)), 1.0 / 20, rounding);
    EXPECT_NEAR(sum(fvc::V(box.mesh)).value(), 1, rounding);
    EXPECT_LT(mag(gAverage(fvc::C(box.mesh)) - vector(0.5, 0.5, 0.5)), rounding);
    EXPECT_NEAR(gSumMag(-fvc::V(box.mesh)), 1, rounding);
    EXPECT_NEAR(gSumSqr(fvc::V(box.mesh)), 1.0 / 120, rounding);
    EXPECT_EQ(gSumMag(std::vector{vector(3, -4, 0)}), 5 * UPstream::nProcs());
    EXPECT_EQ(gSumSqr(std::vector<scalar>{-2, 3}), 13 * UPstream::nProcs());
    EXPECT_EQ(gSum(std::vector<label>{1, 2}), 3 * UPstream::nProcs());
    EXPECT_EQ(gMin(std::vector<scalar>{scalar(2 + UPstream::myProcNo())}), 2);
}

} // namespace
