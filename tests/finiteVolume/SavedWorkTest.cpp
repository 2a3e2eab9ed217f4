// Work that is saved or shared must leave the answers as they are.

#include <fields/Economies.hpp>
#include <support/Box.hpp>

namespace
{

using namespace halocline;
using namespace halocline::tests;

scalar wave(const vector& x)
{
    return std::sin(5 * x[0] - 2 * x[1]) + x[2] * x[2];
}

TEST(Economies, KeepOnlyTheOldTimesThatWereAskedFor)
{
    for (const bool economises : {false, true})
    {
        MemoryCase source = boxCase();
        source.set("system/controlDict", "endTime 3; deltaT 1; writeInterval 9;");
        Box box(std::move(source));
        if (economises)
        {
            box.run.economise();
        }
        volScalarField asked("asked", CellField<scalar>(box.mesh, {}, 0));
        volScalarField unasked("unasked", CellField<scalar>(box.mesh, {}, 0));
        for (int step = 0; step < 3; ++step)
        {
            box.run.loop();
            asked += 1;
            unasked += 1;
            EXPECT_EQ(errorOf(asked.oldTime(), always(step)), 0);
        }
        EXPECT_EQ(errorOf(unasked.oldTime(), always(economises ? 3 : 2)), 0);
    }
}

TEST(Economies, GiveTheFluxOnlyOfFieldsThatRequireIt)
{
    Box box({.shear = 0.3});
    volScalarField a("a", box.cells("a", wave), box.everywhere("fixedValue"));
    const auto usual = fvScalarMatrix(fvm::laplacian(a)).flux();
    box.run.economise();
    EXPECT_THAT([&] { fvScalarMatrix(fvm::laplacian(a)).flux(); }, throwsWith("setFluxRequired"));
    const fvScalarMatrix tooEarly(fvm::laplacian(a));
    box.mesh.shared<Economies>().setFluxRequired("a");
    EXPECT_THAT([&] { tooEarly.flux(); }, throwsWith("before the matrix is assembled"));
    EXPECT_EQ(distance(fvScalarMatrix(fvm::laplacian(a)).flux(), usual), 0);
    EXPECT_LT(errorOf(fvc::div(usual) - fvc::laplacian(a), always(0)), 1e-9);
}

// The first matrix of a field gathers its row sums afterwards, and later ones find them during assembly.
TEST(RowSums, AreTheSameHoweverTheyAreFound)
{
    const Box box({.shear = 0.3, .grading = 2});
    const auto phi = fvc::flux(box.cells("U", [](const vector& x) { return vector(x[1] - 0.5, x[1], 1); }));
    for (const std::string scheme : {"linear", "up", "bounded", "tvd"})
    {
        volScalarField a(scheme, box.cells("", wave), box.everywhere("fixedValue"));
        const auto relaxed = [&]
        {
            fvScalarMatrix matrix(fvm::div(phi, a, scheme) - fvm::laplacian(0.001, a));
            matrix.relax(0.7);
            return std::array{matrix.A(), matrix.H(), matrix.H1()};
        };
        const auto gathered = relaxed();
        const auto assembled = relaxed();
        for (std::size_t i = 0; i < gathered.size(); ++i)
        {
            EXPECT_EQ(distance(gathered[i], assembled[i]), 0) << scheme << ' ' << gathered[i].name();
        }
    }
}

TEST(PreparedGradients, AreThoseOfTheFieldsAsTheyAreWhenAsked)
{
    const Box box({.shear = 0.3, .grading = 2});
    volScalarField a("a", box.cells("", wave));
    volScalarField b("b", box.cells("", [](const vector& x) { return x[0] < 0.5 ? x[1] : 2; }));
    volVectorField U("U", box.cells("", [](const vector& x) { return vector(wave(x), x[0] * x[2], 1); }));
    for (int round = 0; round < 4; ++round)
    {
        a *= b;
        b += a;
        U *= b;
        fvc::prepareGrads(U, {&a, &b});
        if (round == 2)
        {
            a *= b;
        }
        // A temporary's gradient is never kept.
        for (const char* scheme : {"grad", "limited"})
        {
            EXPECT_EQ(distance(fvc::grad(a, scheme), fvc::grad(1 * a, scheme)), 0) << round;
            EXPECT_EQ(distance(fvc::grad(b, scheme), fvc::grad(1 * b, scheme)), 0) << round;
            EXPECT_EQ(distance(fvc::grad(U, scheme), fvc::grad(1 * U, scheme)), 0) << round;
        }
    }
}

} // namespace
