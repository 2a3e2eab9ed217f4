#include <Pstream/transport/Collective.hpp>

namespace halocline::detail
{

void Collective::agree(const Call& call, const Signature& signature) const
{
    if (const std::shared_ptr<monitor::Comparison> comparison = monitor::announce(call, comm, signature))
    {
        const Operation operation(call, comm, Operation::Role::collective);
        for (monitor::Waiting waiting(call, operation); !monitor::agreed(*comparison);)
        {
            waiting.idle();
        }
    }
}

void pollCollective(const Call& call, MPI_Request& request, monitor::Waiting& waiting)
{
    for (int done = 0;; waiting.idle())
    {
        mpi(call, MPI_Test, &request, &done, MPI_STATUS_IGNORE);
        if (done != 0)
        {
            return;
        }
    }
}

} // namespace halocline::detail
