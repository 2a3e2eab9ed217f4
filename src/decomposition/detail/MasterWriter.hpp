#pragma once

#include <io/NumberList.hpp>

#include <vector>

namespace halocline::decomposition
{

/// Lets the master write lists that are spread over the ranks without ever holding one: it asks for a
/// piece whenever its writer wants the next. One process writes each file, so any file system will do.
class MasterWriter
{
public:
    /// Collective. The list that all ranks' pieces make in rank order; only run()'s action may read it.
    NumberList share(const NumberList& piece);

    /// Collective. Runs the action on the master. The other ranks serve it until it ends.
    void run(const std::function<void()>& action) const;

private:
    std::vector<NumberList> pieces_;
};

} // namespace halocline::decomposition
