#pragma once

#include <fields/VolField.hpp>
#include <finiteVolume/Simulation.hpp>

namespace halocline
{

/// The loops within a step, as a section of fvSolution sets them: "PISO", "SIMPLE", "PIMPLE" or
/// "potentialFlow". Each loop is written `while (control.correct())`. Nothing here is collective.
class SolutionControl
{
public:
    SolutionControl(const FvMesh& mesh, const std::string& algorithm);

    const Dictionary& settings() const { return settings_; }
    bool momentumPredictor() const { return settings_.getOr("momentumPredictor", true); }

    /// Whether the pressure equation allows for the neighbours' velocity corrections, as SIMPLEC does
    /// (Van Doormaal and Raithby 1984).
    bool consistent() const { return settings_.getOr("consistent", false); }

    /// PIMPLE's outer correctors. They end early, after one last pass, once residualControl is met.
    bool correctOuter();

    /// Whether turbulence is to be solved in this outer corrector.
    bool correctsTurbulence() const;

    bool correct() { return corrector_.next(); }
    bool correctNonOrthogonal() { return nonOrthogonal_.next(); }
    bool finalNonOrthogonalIter() const { return nonOrthogonal_.isLast(); }

    /// Whether this is the pressure solve that takes the `Final` settings.
    bool finalInnerIter() const;

    /// Ends a steady run, writing the present step, if its residuals meet residualControl.
    void endIfConverged(Time& time) const;

private:
    struct Counter
    {
        int count = 1;
        int index = 0;

        bool next()
        {
            index = (index + 1) % (count + 1);
            return index != 0;
        }

        bool isLast() const { return index == count; }
    };

    bool meetsResidualControl(bool byOuterCorrector) const;

    const FvMesh& mesh_;
    std::string algorithm_;
    Dictionary settings_;
    Counter outer_;
    Counter corrector_;
    Counter nonOrthogonal_;
};

/// Moves `field` back toward `previous` by its factor in fvSolution, if there is one.
void relax(volScalarField& field, const CellField<scalar>& previous);

} // namespace halocline
