#include <Pstream/transport/log.hpp>

#include <Pstream/BatchedInfo.hpp>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>

namespace halocline
{
namespace
{

constexpr std::chrono::milliseconds longestHold{25};

/// A launcher reads a page at a time, and may put another rank's line between two reads.
constexpr std::size_t mostBytesHeld = 4000;

struct HeldLines
{
    std::mutex mutex;
    std::string text;
    int nBatchers = 0;
    bool hasCourier = false;
    bool exiting = false;

    void write()
    {
        if (!text.empty())
        {
            std::cout.write(text.data(), std::ssize(text)).flush();
            text.clear();
        }
    }
};

/// Never destroyed, since exit handlers print.
HeldLines& heldLines()
{
    static HeldLines& held = *new HeldLines;
    return held;
}

/// It stays set, since an exception ends a BatchedInfo before the failure is reported.
std::atomic<bool> everBatched = false;

/// A thread of its own, so that lines also appear while the program computes, hangs or crashes.
void carryHeldLines()
{
    HeldLines& held = heldLines();
    for (bool wanted = true; wanted;)
    {
        std::this_thread::sleep_for(longestHold);
        const std::lock_guard lock(held.mutex);
        wanted = held.hasCourier = !held.text.empty();
        held.write();
    }
}

void stopHoldingLines()
{
    HeldLines& held = heldLines();
    const std::lock_guard lock(held.mutex);
    held.exiting = true;
    held.write();
}

} // namespace

void detail::writeLines(OutputStream::Kind kind, std::string_view lines)
{
    HeldLines& held = heldLines();
    const std::lock_guard lock(held.mutex);
    const bool holds = kind == OutputStream::Kind::master && held.nBatchers > 0 && !held.exiting;
    if (!holds || held.text.size() + lines.size() > mostBytesHeld)
    {
        held.write();
    }
    if (!holds)
    {
        // Flushed at once, since another rank's failure can end this one without notice.
        (kind == OutputStream::Kind::errors ? std::cerr : std::cout) << lines << std::flush;
        return;
    }
    held.text += lines;
    if (!held.hasCourier)
    {
        std::thread(carryHeldLines).detach();
        held.hasCourier = true;
    }
}

void detail::writeHeldLines()
{
    const std::lock_guard lock(heldLines().mutex);
    heldLines().write();
}

void detail::awaitHeldLines()
{
    if (everBatched)
    {
        std::this_thread::sleep_for(4 * longestHold);
    }
}

BatchedInfo::BatchedInfo()
{
    if (!everBatched.exchange(true))
    {
        std::atexit(stopHoldingLines);
    }
    const std::lock_guard lock(heldLines().mutex);
    ++heldLines().nBatchers;
}

BatchedInfo::~BatchedInfo()
{
    const std::lock_guard lock(heldLines().mutex);
    --heldLines().nBatchers;
    heldLines().write();
}

} // namespace halocline
