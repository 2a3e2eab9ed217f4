#include "Benchmark.hpp"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

namespace halocline::benchmark
{
namespace
{

void checkHypre()
{
    // Stopping at a given number of iterations counts as a failure to converge.
    HYPRE_ClearError(HYPRE_ERROR_CONV);
    if (const int error = HYPRE_GetError(); error != 0)
    {
        throw Error("hypre failed with error flags {}", error);
    }
}

} // namespace

struct HyprePeer::Handles
{
    std::vector<HYPRE_BigInt> rows;
    HYPRE_IJMatrix assembler;
    std::array<HYPRE_IJVector, 2> vectorAssemblers;
    HYPRE_ParCSRMatrix matrix;
    HYPRE_ParVector b;
    HYPRE_ParVector x;
    HYPRE_Solver pcg;
    HYPRE_Solver amg;

    HYPRE_ParVector makeVector(int which, const std::vector<double>& values)
    {
        HYPRE_IJVector& made = vectorAssemblers[which];
        HYPRE_IJVectorCreate(MPI_COMM_WORLD, rows.front(), rows.back(), &made);
        HYPRE_IJVectorSetObjectType(made, HYPRE_PARCSR);
        HYPRE_IJVectorInitialize(made);
        HYPRE_IJVectorSetValues(made, static_cast<HYPRE_Int>(rows.size()), rows.data(), values.data());
        HYPRE_IJVectorAssemble(made);
        void* object = nullptr;
        HYPRE_IJVectorGetObject(made, &object);
        return static_cast<HYPRE_ParVector>(object);
    }

    void makeMatrix(const model::System& system)
    {
        const model::Part& part = system.part;
        HYPRE_IJMatrixCreate(MPI_COMM_WORLD, rows.front(), rows.back(), rows.front(), rows.back(),
                             &assembler);
        HYPRE_IJMatrixSetObjectType(assembler, HYPRE_PARCSR);
        HYPRE_IJMatrixInitialize(assembler);
        const auto set = [&](localIndex row, localIndex other, double value)
        {
            HYPRE_Int one = 1;
            const auto column = static_cast<HYPRE_BigInt>(part.cells[other]);
            if (row < part.nRows)
            {
                HYPRE_IJMatrixSetValues(assembler, 1, &one, &rows[row], &column, &value);
            }
        };
        for (localIndex row = 0; row < part.nRows; ++row)
        {
            set(row, row, system.diag[row]);
        }
        for (std::size_t face = 0; face < part.owner.size(); ++face)
        {
            set(part.owner[face], part.neighbour[face], system.upper[face]);
            set(part.neighbour[face], part.owner[face], system.upper[face]);
        }
        HYPRE_IJMatrixAssemble(assembler);
        void* object = nullptr;
        HYPRE_IJMatrixGetObject(assembler, &object);
        matrix = static_cast<HYPRE_ParCSRMatrix>(object);
    }
};

const std::vector<HyprePeer::Setting>& HyprePeer::settings()
{
    constexpr int gaussSeidel = -1;
    constexpr int l1Jacobi = 18;
    static const std::vector<Setting> all{{"default", 0, gaussSeidel, 0.25},
                                          {"1 aggressive level", 1, gaussSeidel, 0.25},
                                          {"2 aggressive levels", 2, gaussSeidel, 0.25},
                                          {"1 aggressive, l1 Jacobi", 1, l1Jacobi, 0.25},
                                          {"1 aggressive, threshold 0.5", 1, gaussSeidel, 0.5}};
    return all;
}

HyprePeer::HyprePeer(const model::System& system, const Setting& setting)
    : handles_(std::make_unique<Handles>()), part_(system.part)
{
    HYPRE_Init();
    Handles& h = *handles_;
    h.rows.assign(part_.cells.begin(), part_.cells.begin() + part_.nRows);
    h.makeMatrix(system);
    h.b = h.makeVector(0, {system.source.begin(), system.source.end()});
    h.x = h.makeVector(1, std::vector<double>(part_.nRows));

    HYPRE_BoomerAMGCreate(&h.amg);
    HYPRE_BoomerAMGSetTol(h.amg, 0);
    HYPRE_BoomerAMGSetMaxIter(h.amg, 1);
    HYPRE_BoomerAMGSetKeepTranspose(h.amg, 1);
    HYPRE_BoomerAMGSetAggNumLevels(h.amg, setting.aggressiveLevels);
    HYPRE_BoomerAMGSetStrongThreshold(h.amg, setting.strongThreshold);
    if (setting.relaxation >= 0)
    {
        HYPRE_BoomerAMGSetRelaxType(h.amg, setting.relaxation);
    }
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &h.pcg);
    HYPRE_ParCSRPCGSetTol(h.pcg, 0);
    HYPRE_ParCSRPCGSetPrecond(h.pcg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, h.amg);
    setUpSeconds_ = timeOf([&] { HYPRE_ParCSRPCGSetup(h.pcg, h.matrix, h.b, h.x); });
    checkHypre();
}

HyprePeer::~HyprePeer()
{
    HYPRE_ParCSRPCGDestroy(handles_->pcg);
    HYPRE_BoomerAMGDestroy(handles_->amg);
    HYPRE_IJMatrixDestroy(handles_->assembler);
    for (HYPRE_IJVector assembler : handles_->vectorAssemblers)
    {
        HYPRE_IJVectorDestroy(assembler);
    }
    HYPRE_Finalize();
}

double HyprePeer::solve(int nIterations)
{
    Handles& h = *handles_;
    HYPRE_ParVectorSetConstantValues(h.x, 0);
    HYPRE_ParCSRPCGSetMaxIter(h.pcg, nIterations);
    const double seconds = timeOf([&] { HYPRE_ParCSRPCGSolve(h.pcg, h.matrix, h.b, h.x); });
    checkHypre();
    return seconds;
}

Array<scalar> HyprePeer::solution() const
{
    std::vector<double> values(part_.cells.size());
    HYPRE_IJVectorGetValues(handles_->vectorAssemblers[1], part_.nRows, handles_->rows.data(), values.data());
    return {values.begin(), values.end()};
}

} // namespace halocline::benchmark
