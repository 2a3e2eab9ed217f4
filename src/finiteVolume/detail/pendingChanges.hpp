#pragma once

#include <fields/VolField.hpp>

namespace halocline::detail
{

/// The boundary faces whose condition asks for another value than they have, with the difference.
inline std::vector<std::pair<localIndex, vector>> pendingChanges(const volVectorField& U)
{
    std::vector<std::pair<localIndex, vector>> changes;
    for (const auto& condition : U.conditions())
    {
        const Patch& patch = condition->patch();
        for (localIndex i = 0; condition->traits().fixesValue && i < patch.size; ++i)
        {
            const localIndex face = patch.start + i;
            const FaceRule<vector> rule = condition->rule(i);
            const vector change = (rule.slope.isZero(0) ? rule.offset : rule.at(U[U.mesh().owner()[face]])) -
                                  U[U.mesh().slot(face)];
            if (!change.isZero(0))
            {
                changes.emplace_back(face, change);
            }
        }
    }
    return changes;
}

} // namespace halocline::detail
