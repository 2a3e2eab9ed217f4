#include <turbulence/detail/KEqn.hpp>

namespace halocline
{
namespace
{

const bool kEqnAdded = LESModel::Table::add<detail::KEqn>("kEqn");

} // namespace
} // namespace halocline
