#include <decomposition/detail/runEach.hpp>

#include <Pstream/UPstream.hpp>

#include <algorithm>
#include <atomic>
#include <thread>

namespace halocline::decomposition
{

void runEach(int count, const std::function<void(int)>& task, int mostThreads)
{
    std::vector<std::exception_ptr> failures(count);
    std::atomic<int> next = 0;
    const auto work = [&]
    {
        for (int number = next++; number < count; number = next++)
        {
            try
            {
                task(number);
            }
            catch (...)
            {
                failures[number] = std::current_exception();
                next = count;
            }
        }
    };
    {
        const int nCores = UPstream::nProcs() > 1 ? 1 : static_cast<int>(std::thread::hardware_concurrency());
        std::vector<std::jthread> helpers;
        for (int thread = 1; thread < std::min({nCores, count, mostThreads}); ++thread)
        {
            helpers.emplace_back(work);
        }
        work();
    }
    for (const std::exception_ptr& failure : failures)
    {
        if (failure)
        {
            std::rethrow_exception(failure);
        }
    }
}

} // namespace halocline::decomposition
