#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>

/// Ranks that take turns on a core find their caches cold after every wait, which a rank on a cluster does
/// not. So each rank forks, and tapes all that it receives. When all have finished, the copies run the same
/// steps from their tapes, one to a core and with nobody to wait for.
class Understudy
{
public:
    /// Whether this process is a copy, which must not communicate.
    bool acts() const { return number_ != 0; }

    /// Of this copy, from 1.
    int number() const { return number_; }

    /// Returns in the rank at once, and in each copy when that is called on.
    void engage()
    {
        void* tape = mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        require(tape != MAP_FAILED && pipe(cue_.data()) == 0, "make a tape");
        tape_ = static_cast<std::byte*>(tape);
        for (int copy = 0; copy < nCopies; ++copy)
        {
            const pid_t process = fork();
            require(process >= 0, "fork");
            if (process == 0)
            {
                return awaitCue();
            }
        }
    }

    /// Ends a copy. In the rank it is collective, and lets each copy run once a core is free.
    void perform(int rank) const
    {
        if (acts())
        {
            _exit(0);
        }
        sleepUntilAllAreHere();
        const std::string core = "core" + std::to_string(rank % std::thread::hardware_concurrency());
        for (int number = 1; number <= nCopies; ++number)
        {
            const int lock = open(core.c_str(), O_CREAT | O_RDWR, S_IRUSR | S_IWUSR);
            int status = 0;
            require(flock(lock, LOCK_EX) == 0 && write(cue_[1], &number, sizeof number) > 0 &&
                        wait(&status) > 0 && status == 0,
                    "run a copy");
            close(lock);
            sleepUntilAllAreHere();
        }
    }

    /// A blocking call that fills `data` and `status`, which may be null.
    template<class Call>
    int receive(std::span<std::byte> data, MPI_Status* status, Call call)
    {
        const Entry entry = next(data);
        MPI_Status own{};
        const int code = acts() ? MPI_SUCCESS : call(&own);
        pass(entry, own, status);
        return code;
    }

    /// A call that starts a request, which fills `data`.
    template<class Call>
    int start(std::span<std::byte> data, MPI_Request* request, Call call)
    {
        const Entry entry = next(data);
        const int code = acts() ? MPI_SUCCESS : call();
        if (acts())
        {
            *request = reinterpret_cast<MPI_Request>(entry.place);
        }
        if (entry.place != nullptr && !data.empty())
        {
            pending_[*request] = entry;
        }
        return code;
    }

    /// A call that may end a request. In the copy it always does.
    template<class Call>
    int finish(MPI_Request* request, MPI_Status* status, Call call)
    {
        const auto started = pending_.find(*request);
        MPI_Status own{};
        const int code = acts() ? MPI_SUCCESS : call(&own);
        if (acts())
        {
            *request = MPI_REQUEST_NULL;
        }
        const bool arrived = *request == MPI_REQUEST_NULL && started != pending_.end();
        pass(arrived ? pending_.extract(started).mapped() : Entry{}, own, status);
        return code;
    }

private:
    static constexpr std::size_t capacity = std::size_t{1} << 30;

    /// Enough for one of them to find the machine quiet.
    static constexpr int nCopies = 5;

    /// On the tape, a status is followed by the data.
    struct Entry
    {
        std::byte* place = nullptr;
        std::span<std::byte> data;
    };

    static void require(bool success, const std::string& what)
    {
        if (!success)
        {
            throw std::runtime_error("the recorder could not " + what);
        }
    }

    static void sleepUntilAllAreHere()
    {
        MPI_Request request = MPI_REQUEST_NULL;
        PMPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int done = 0; done == 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE))
        {
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
        }
    }

    void awaitCue()
    {
        close(cue_[1]);
        if (read(cue_[0], &number_, sizeof number_) <= 0 ||
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) < 0)
        {
            _exit(1);
        }
    }

    Entry next(std::span<std::byte> data)
    {
        if (tape_ == nullptr)
        {
            return {};
        }
        const Entry entry{tape_ + used_, data};
        used_ += sizeof(MPI_Status) + data.size();
        require(used_ <= capacity, "tape so many bytes");
        return entry;
    }

    /// From the rank to the tape, or from the tape to the copy.
    void pass(const Entry& entry, MPI_Status& own, MPI_Status* callers) const
    {
        if (entry.place != nullptr)
        {
            const auto copy = [this](void* live, std::byte* taped, std::size_t size)
            { acts() ? std::memcpy(live, taped, size) : std::memcpy(taped, live, size); };
            copy(&own, entry.place, sizeof own);
            copy(entry.data.data(), entry.place + sizeof own, entry.data.size());
        }
        if (callers != MPI_STATUS_IGNORE)
        {
            *callers = own;
        }
    }

    std::byte* tape_ = nullptr;
    std::size_t used_ = 0;
    int number_ = 0;
    std::array<int, 2> cue_{};
    std::map<MPI_Request, Entry> pending_;
};
