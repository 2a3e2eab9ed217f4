// Implicit terms against their explicit twins, and equations against their solutions.

#include <support/Box.hpp>

namespace
{

using namespace halocline;
using namespace halocline::tests;

/// What a matrix makes of its field's present values.
template<class Value>
CellField<Value> applied(const Terms<Value>& terms)
{
    const FvMatrix<Value> matrix(terms);
    return matrix.A() * matrix.psi() - matrix.H();
}

template<class Value>
scalar cellDistance(const CellField<Value>& a, const CellField<Value>& b)
{
    return errorOf(a - b, always(zero<Value>()));
}

template<class Value>
class Fvm : public testing::Test
{
};

using Ranks = testing::Types<scalar, vector, symmTensor, tensor>;
TYPED_TEST_SUITE(Fvm, Ranks);

TYPED_TEST(Fvm, AgreesWithFvcTermByTerm)
{
    using Value = TypeParam;
    Box box({.shear = 0.3, .grading = 2});
    const auto wavy = [](const vector& x)
    {
        Value value = zero<Value>();
        for (int i = 0; i < nComponents<Value>; ++i)
        {
            reinterpret_cast<scalar*>(&value)[i] = std::sin((2 + i) * x[0] - x[1]) + i * x[2];
        }
        return value;
    };
    auto types = box.everywhere("fixedValue");
    types[1] = "zeroGradient";
    types[2] = "slip";
    VolField<Value> a("a", box.cells("a", wavy), types);
    volScalarField rho("rho", box.cells("rho", [](const vector& x) { return 1 + x[0] * x[1]; }));
    const auto phi = fvc::flux(box.cells("U", [](const vector& x) { return vector(x[1] - 0.5, x[1], 1); }));
    box.run.loop();
    a *= rho;
    rho += 1;
    a.correctBoundaryConditions();

    const symmTensor K{2, 0.5, 0.1, 1, 0.2, 1};
    const auto expect = [](const Terms<Value>& terms, const CellField<Value>& twin)
    { EXPECT_LT(cellDistance(applied(terms), twin), 1e-9) << terms.quantity().name; };
    expect(fvm::ddt(a), fvc::ddt(a));
    expect(fvm::ddt(rho, a), (rho * a - rho.oldTime() * a.oldTime()) / 0.5);
    expect(fvm::ddt(rho, a), fvc::ddt(rho, a));
    expect(fvm::ddt(3, a), 3 * fvc::ddt(a));
    for (const char* scheme : {"linear", "up", "bounded", "second", "tvd"})
    {
        expect(fvm::div(phi, a, scheme), fvc::div(phi, a, scheme));
    }
    expect(fvm::laplacian(a), fvc::laplacian(a));
    expect(fvm::laplacian(rho, a, "series"), fvc::laplacian(rho, a, "series"));
    expect(fvm::laplacian(fvc::interpolate(rho), a), fvc::laplacian(rho, a));
    expect(fvm::laplacian(rho * K, a), fvc::laplacian(rho * K, a));
    expect(fvm::Sp(rho, a) + fvm::SuSp(rho - 2.3, a) - fvm::Su(a, a), (2 * rho - 3.3) * a);
    expect(0.5 * fvm::div(phi, a) - rho * fvm::laplacian(2, a),
           0.5 * fvc::div(phi, a) - rho * fvc::laplacian(2, a));

    FvMatrix<Value> matrix(fvm::laplacian(rho, a));
    EXPECT_LT(cellDistance(fvc::div(matrix.flux()), fvc::laplacian(rho, a)), 1e-9);
    EXPECT_LT(cellDistance(fvc::div(matrix.fluxTakenFrom(3 * matrix.flux())), 2 * fvc::laplacian(rho, a)),
              1e-9);
    matrix += fvm::div(phi, a);
    matrix -= rho * a;
    matrix *= 2;
    expect(matrix + fvm::ddt(a), 2 * (fvc::laplacian(rho, a) + fvc::div(phi, a) - rho * a) + fvc::ddt(a));
}

TYPED_TEST(Fvm, SolvesForALinearField)
{
    using Value = TypeParam;
    const Box box({.grading = 2});
    const auto exact = [](const vector& x)
    {
        Value value = zero<Value>();
        for (int i = 0; i < nComponents<Value>; ++i)
        {
            reinterpret_cast<scalar*>(&value)[i] = x[i % 3] * (1 + i);
        }
        return value;
    };
    VolField<Value> a("a", box.cells("a", exact), box.everywhere("fixedValue"));
    a = zero<Value>();
    a.correctBoundaryConditions();
    const SolveResult result = solve(fvm::laplacian(a));
    EXPECT_NEAR(result.initialResidual, 1, rounding);
    EXPECT_TRUE(result.converged);
    EXPECT_LT(errorOf(a, exact), 1e-9);
}

Terms<scalar> conduction(volScalarField& heat, const CellField<scalar>& D)
{
    const auto source = 0 * D + 4;
    return -fvm::laplacian(2 * D, heat) + fvm::Sp(D * 4, heat) - source;
}

TEST(Terms, KeepTheirTemporaries)
{
    const Box box;
    volScalarField heat("heat", CellField<scalar>(box.mesh, {}, 0), box.everywhere("zeroGradient"));
    const Terms<scalar> terms = conduction(heat, CellField<scalar>(box.mesh, "D", 0.5));
    const std::vector reusingTheMemory(4, CellField<scalar>(box.mesh, {}, 1e30));
    solve(terms);
    EXPECT_LT(errorOf(heat, always(2)), 1e-9);
}

TEST(Laplacian, PutsLayersInSeriesAndFollowsItsCoefficient)
{
    const Box box;
    auto types = box.everywhere("zeroGradient");
    types[0] = types[1] = "fixedValue";
    volScalarField heat("heat", box.cells("", [](const vector& x) { return x[0]; }), types);
    CellField<scalar> D(box.mesh, "D");
    for (const scalar far : {3, 3, 9})
    {
        std::ranges::transform(box.mesh.C(), D.data(), [&](const vector& x) { return x[0] < 0.5 ? 1 : far; });
        heat = 0.0;
        solve(fvm::laplacian(D, heat, "series"));
        const scalar flux = 2 / (1 + 1 / far);
        EXPECT_LT(errorOf(heat, [&](const vector& x)
                          { return x[0] < 0.5 ? flux * x[0] : 1 - flux / far * (1 - x[0]); }),
                  1e-9);
    }
}

TEST(Matrix, RelaxesAndHoldsValues)
{
    const Box box;
    volScalarField a("a", CellField<scalar>(box.mesh, {}, 1), box.everywhere("zeroGradient"));
    fvScalarMatrix decay(fvm::Sp(2, a) == 10);
    decay.relax(0.25);
    decay.solve();
    EXPECT_LT(errorOf(a, always(2)), rounding);

    // The first and the last layer of cells are held, and the field is linear between them.
    const auto line = [](const vector& x) { return 3 * x[0]; };
    const auto held = box.cells("held", [](const vector& x) { return std::abs(x[0] - 0.5) > 0.4; });
    a = held * box.cells("", line);
    fvScalarMatrix diffusion(fvm::laplacian(a));
    diffusion.fixValues(held);
    diffusion.solve();
    EXPECT_LT(errorOf(a, line), 1e-9);
}

TEST(ViscousStress, IsTheLaplacianAndTheTransposedPart)
{
    const Box box({.shear = 0.3});
    volVectorField U(
        "U", box.cells("", [](const vector& x) { return vector(x[1] * x[2], x[0] * x[0], x[2] * x[0]); }),
        box.everywhere("fixedValue"));
    const auto nu = box.cells("nu", [](const vector& x) { return 1 + x[0] + 2 * x[2]; });
    EXPECT_LT(cellDistance(applied(fvm::viscousStress(nu, U)),
                           fvc::laplacian(nu, U) + fvc::div(nu * dev2(T(fvc::grad(U))))),
              1e-9);
}

} // namespace
