// Telling apart the ways by which a program reaches the library, without line tables. Reading those takes a
// tenth of a second, and unwinding a stack takes microseconds, so each path is unwound once. It is known
// again by finding its return addresses where they lay before.

#include <Pstream/diagnosis/parts.hpp>

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <unordered_map>

namespace halocline::detail::diagnosis
{
namespace
{

/// Keeps memory flat, and searches short, under recursion.
constexpr std::size_t mostPaths = 4096;

struct ReturnAddress
{
    const std::uintptr_t* slot;
    std::uintptr_t value;
};

struct CallPath
{
    /// Innermost first. Each fixes the size of a frame, and so the slot of the next.
    std::vector<ReturnAddress> returns;
    std::uint64_t hash = 0;

    [[nodiscard]] bool isOnStack() const
    {
        return std::ranges::all_of(returns, [](const ReturnAddress& at) { return *at.slot == at.value; });
    }
};

struct KnownPaths
{
    std::mutex mutex;
    std::unordered_map<const void*, std::vector<CallPath>> byInnermostFrame;
    std::size_t count = 0;
};

/// Of an address's module and its distance from that one's start, which all ranks share; 0 in a library.
std::uint64_t hashInUsersModule(std::uintptr_t address)
{
    struct Search
    {
        std::uintptr_t address;
        std::uint64_t hash = 0;
    } search{address};
    const auto visit = [](dl_phdr_info* module, std::size_t /*size*/, void* state)
    {
        Search& search = *static_cast<Search*>(state);
        const std::uintptr_t offset = search.address - module->dlpi_addr;
        const bool holds = std::ranges::any_of(
            std::span(module->dlpi_phdr, module->dlpi_phnum), [&](const auto& segment)
            { return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz; });
        if (holds && !isLibraryModule(module->dlpi_name))
        {
            search.hash = mixedHash(std::hash<std::string_view>()(module->dlpi_name), offset);
        }
        return holds ? 1 : 0;
    };
    dl_iterate_phdr(visit, &search);
    return search.hash;
}

/// Of the callers of the function that has `frame`.
CallPath unwindFrom(const void* frame)
{
    CallPath path;
    const auto addFrame = [](_Unwind_Context* context, void* state)
    {
        auto& returns = *static_cast<std::vector<ReturnAddress>*>(state);
        const std::uintptr_t address = _Unwind_GetIP(context);
        if (address == 0 || returns.size() == Stack().frames.size())
        {
            return _URC_END_OF_STACK;
        }
        // x86 keeps it just below the caller's frame. Elsewhere isOnStack() fails, and each call unwinds.
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers.
        returns.push_back({reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1, address});
        return _URC_NO_REASON;
    };
    _Unwind_Backtrace(addFrame, &path.returns);
    std::erase_if(path.returns,
                  [&](const ReturnAddress& at) { return std::less<const void*>()(at.slot, frame); });
    for (const ReturnAddress& at : path.returns)
    {
        if (const std::uint64_t hash = hashInUsersModule(at.value); hash != 0)
        {
            path.hash = mixedHash(path.hash, hash);
        }
    }
    return path;
}

} // namespace

[[gnu::noinline]] std::uint64_t hashOfCallPath()
{
    static KnownPaths& known = *new KnownPaths;
    const std::lock_guard lock(known.mutex);
    const void* frame = __builtin_frame_address(0);
    std::vector<CallPath>& paths = known.byInnermostFrame[frame];
    if (const auto path = std::ranges::find_if(paths, &CallPath::isOnStack); path != paths.end())
    {
        return path->hash;
    }
    CallPath path = unwindFrom(frame);
    const std::uint64_t hash = path.hash;
    if (++known.count > mostPaths)
    {
        known.byInnermostFrame.clear();
        known.count = 0;
    }
    else if (path.isOnStack())
    {
        paths.push_back(std::move(path));
    }
    return hash;
}

} // namespace halocline::detail::diagnosis
