/* The C interface of rabit, on Halocline's Pstream. Link Halocline::rabit and start the program with mpirun.
 * An error prints its cause and ends all ranks. */
#ifndef HALOCLINE_RABIT_C_API_H
#define HALOCLINE_RABIT_C_API_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C"
{
#endif

    typedef unsigned long rbt_ulong;

    /* Binds the calling thread to all ranks. Collective, and safe to repeat. Arguments of the form name=value
     * are settings: checkpoint_dir=PATH and mock=rank,version,call. A thread that is not bound is rank 0
     * of 1. */
    bool RabitInit(int argc, char** argv);

    /* Ends the binding. Safe to repeat. If RabitInit started MPI, it is finalised when the process exits. */
    bool RabitFinalize(void);

    int RabitGetRank(void);
    int RabitGetWorldSize(void);
    int RabitIsDistributed(void);
    int RabitGetRingPrevRank(void);
    int RabitVersionNumber(void);
    int RabitLinkTag(void);

    /* Prints whole lines, from any rank. */
    void RabitTrackerPrint(const char* message);

    /* The name is cut to fit and always terminated. The length does not count the terminator. */
    void RabitGetProcessorName(char* name, rbt_ulong* length, rbt_ulong capacity);

    /* Collective, and in place. */
    void RabitBroadcast(void* data, rbt_ulong bytes, int root);

    /* Collective, and in place. `prepare`, unless it is null, runs once first.
     * Types 0 to 7: char, unsigned char, int, unsigned, long, unsigned long, float, double.
     * Operators 0 to 3: max, min, sum, bitwise or. */
    void RabitAllreduce(void* data, size_t count, int type, int op, void (*prepare)(void*), void* argument);

    /* Collective, and in place; all in elements. This rank has filled `mine` of `total` from `begin`. Slices
     * lie in rank order, and `previous` is the size of the previous rank's. */
    void RabitAllgather(void* data, size_t total, size_t begin, size_t mine, size_t previous, int type);

    /* Collective. Adds 1 to the version. `global` must be the same on all ranks; `local` may be null. */
    void RabitCheckPoint(const char* global, rbt_ulong globalBytes, const char* local, rbt_ulong localBytes);

    /* Collective. Returns the newest whole version, or 0 for a fresh start. `local` may be null.
     * The buffers stay valid until the next checkpoint is made or loaded. */
    int RabitLoadCheckPoint(char** global, rbt_ulong* globalBytes, char** local, rbt_ulong* localBytes);

#ifdef __cplusplus
}
#endif

#endif
