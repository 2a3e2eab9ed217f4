#pragma once

#include <Pstream/transport/Session.hpp>

namespace halocline::detail
{

/// Any number of bytes as a count that fits an int. MPI lets a type be freed while a call uses it.
class ByteCount
{
public:
    ByteCount(const Call& call, std::size_t bytes) : count(static_cast<int>(bytes))
    {
        if (bytes > session().settings.chunkBytes) [[unlikely]]
        {
            split(call, bytes, session().settings.chunkBytes);
        }
    }

    ~ByteCount()
    {
        if (type != MPI_BYTE)
        {
            static_cast<void>(tryMpi(MPI_Type_free, &type));
        }
    }

    ByteCount(const ByteCount&) = delete;
    ByteCount& operator=(const ByteCount&) = delete;

    int count;
    MPI_Datatype type = MPI_BYTE;

private:
    [[gnu::noinline]] void split(const Call& call, std::size_t bytes, std::size_t chunk)
    {
        std::array<MPI_Datatype, 2> types{MPI_BYTE, MPI_BYTE};
        std::array lengths{static_cast<int>(bytes / chunk), static_cast<int>(bytes % chunk)};
        std::array<MPI_Aint, 2> places{0, static_cast<MPI_Aint>(bytes - bytes % chunk)};
        mpi(call, MPI_Type_contiguous, static_cast<int>(chunk), MPI_BYTE, types.data());
        mpi(call, MPI_Type_create_struct, 2, lengths.data(), places.data(), types.data(), &type);
        mpi(call, MPI_Type_free, types.data());
        mpi(call, MPI_Type_commit, &type);
        count = 1;
    }
};

inline std::size_t bytesIn(const Call& call, MPI_Status& status)
{
    int count = 0;
    mpi(call, MPI_Get_count, &status, MPI_BYTE, &count);
    MPI_Count elements = count;
    if (count == MPI_UNDEFINED)
    {
        mpi(call, MPI_Get_elements_x, &status, MPI_BYTE, &elements);
    }
    return static_cast<std::size_t>(elements);
}

} // namespace halocline::detail
