#pragma once

#include <Pstream/Pstream.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <random>

namespace halocline::tests
{

using Comms = UPstream::commsTypes;
inline constexpr int tag = UPstream::msgType();

/// A member's view of a communicator.
struct Group
{
    Communicator comm;
    int rank;
    int size;

    [[nodiscard]] int next() const { return (rank + 1) % size; }
    [[nodiscard]] int previous() const { return (rank + size - 1) % size; }
};

inline std::vector<int> countUp(int size, int first = 0)
{
    std::vector<int> numbers(size);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

/// The world backwards and without its master, unless that is the only rank.
inline std::vector<int> allButMaster()
{
    const std::vector<int> ranks = UPstream::nProcs() == 1 ? UPstream::allProcs() : UPstream::subProcs();
    return {ranks.rbegin(), ranks.rend()};
}

/// Runs `test` on the world, and on the members of a communicator that reorders it and leaves a rank out.
inline void onEachCommunicator(const std::function<void(Group)>& test)
{
    const UPstream::communicator part(UPstream::worldComm, allButMaster());
    for (const Communicator comm : {UPstream::worldComm, part.comm()})
    {
        if (UPstream::myProcNo(comm) >= 0)
        {
            test({comm, UPstream::myProcNo(comm), UPstream::nProcs(comm)});
        }
    }
}

inline testing::AssertionResult refuses(const std::function<void()>& action, std::string_view phrase)
{
    try
    {
        action();
    }
    catch (const Error& error)
    {
        const bool said = std::string_view(error.what()).find(phrase) != std::string_view::npos;
        return said ? testing::AssertionSuccess()
                    : testing::AssertionFailure() << "it says: " << error.what();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

/// The calls of operator new that this thread has made.
std::size_t allocationCount();

} // namespace halocline::tests
