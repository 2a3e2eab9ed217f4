#pragma once

#include <string>
#include <vector>

namespace halocline
{
class Dictionary;
}

namespace halocline::linear
{

/// What an entry of fvSolution's `solvers` asks for.
struct Controls
{
    /// Throws for a name or a value that is not valid.
    explicit Controls(const Dictionary& dictionary);

    /// The keys that mean nothing to any solver.
    static std::vector<std::string> unknownKeys(const Dictionary& dictionary);

    double tolerance;
    double relTol;
    int minIter;
    int maxIter;

    /// Whether GAMG is named, as the solver or as its preconditioner.
    bool namesMultigrid = false;
};

} // namespace halocline::linear
