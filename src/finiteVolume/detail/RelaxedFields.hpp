#pragma once

#include <fields/FvMesh.hpp>

#include <set>

namespace halocline::detail
{

/// The fields whose equations have been relaxed. Their assembly prepares for that.
struct RelaxedFields
{
    explicit RelaxedFields(const FvMesh& /*mesh*/) {}

    std::set<std::string> names;
};

} // namespace halocline::detail
