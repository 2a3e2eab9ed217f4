#pragma once

#include <fields/FvMesh.hpp>

#include <set>

namespace halocline
{

/// What a run does without once its solver has called Simulation::economise. Reach it as
/// `mesh.shared<Economies>()`. Nothing here is collective, but all ranks must make the same calls.
class Economies
{
public:
    /// At first there are none.
    explicit Economies(const FvMesh& /*mesh*/) {}

    /// Begins them.
    void begin() { begun_ = true; }

    /// Whether they have begun.
    bool begun() const { return begun_; }

    /// Says that FvMatrix::flux() will be taken of this field's matrices.
    void setFluxRequired(const std::string& field) { fluxRequired_.insert(field); }

    /// Whether it may be.
    bool fluxRequired(const std::string& field) const { return !begun_ || fluxRequired_.contains(field); }

private:
    bool begun_ = false;
    std::set<std::string> fluxRequired_;
};

} // namespace halocline
