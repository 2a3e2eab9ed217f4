#include <Pstream/diagnosis/stack.hpp>

#include <Pstream/diagnosis/activities.hpp>

#include <boost/core/demangle.hpp>
#include <fmt/format.h>

#include <dlfcn.h>
#include <execinfo.h>

#ifdef HALOCLINE_BACKTRACE_HEADER
#include HALOCLINE_BACKTRACE_HEADER
#endif

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace halocline::detail::diagnosis
{
namespace
{

/// One function at an address. Inlining puts several there.
struct Frame
{
    /// Mangled.
    std::string function;
    std::string file;
    int line = 0;
    std::string module;
    std::uintptr_t offset = 0;
};

#ifdef HALOCLINE_BACKTRACE_HEADER

/// Replaces `frames`, which has the address's module, with what the line tables and the symbols say.
void readDebugInformation(std::uintptr_t address, std::vector<Frame>& frames)
{
    constexpr auto ignoreError = [](void*, const char*, int) {};
    static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignoreError, nullptr);
    const auto takeSymbol = [](void* frame, std::uintptr_t, const char* name, std::uintptr_t, std::uintptr_t)
    {
        if (name != nullptr)
        {
            static_cast<Frame*>(frame)->function = name;
        }
    };
    const auto takeLine = [](void* list, std::uintptr_t, const char* file, int line, const char* function)
    {
        auto& all = *static_cast<std::vector<Frame>*>(list);
        if (file != nullptr)
        {
            const Frame& bare = all.front();
            all.push_back(
                {function != nullptr ? function : bare.function, file, line, bare.module, bare.offset});
        }
        return 0;
    };
    backtrace_syminfo(state, address, takeSymbol, ignoreError, frames.data());
    backtrace_pcinfo(state, address, takeLine, ignoreError, &frames);
    if (frames.size() > 1)
    {
        frames.erase(frames.begin());
    }
}

#else

void readDebugInformation(std::uintptr_t /*address*/, std::vector<Frame>& /*frames*/) {}

#endif

std::string_view lastPart(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

Frame moduleAt(const void* address)
{
    Dl_info module{};
    if (dladdr(address, &module) == 0)
    {
        return {};
    }
    return {module.dli_sname != nullptr ? module.dli_sname : "", "", 0,
            std::string(lastPart(module.dli_fname)),
            reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(module.dli_fbase)};
}

/// Innermost first.
std::vector<Frame> framesAt(const void* address)
{
    std::vector frames{moduleAt(address)};
    readDebugInformation(reinterpret_cast<std::uintptr_t>(address), frames);
    return frames;
}

/// A return address lies after its call, which may be on another line.
const void* callBefore(const void* address)
{
    return static_cast<const char*>(address) - 1;
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes)
{
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// Templates and inline functions of the libraries lie in the user's module too.
bool isUsersFrame(const Frame& frame)
{
    if (frame.file.empty())
    {
        return !startsWithAny(frame.function, {"_ZN9halocline", "_ZNK9halocline", "_ZZN9halocline",
                                               "_ZZNK9halocline", "_start"});
    }
    return !isLibraryFile(frame.file);
}

/// Without its arguments and those of its templates, which run to pages.
std::string shortName(const std::string& mangled)
{
    const std::string full = boost::core::demangle(mangled.c_str());
    std::string name;
    int depth = 0;
    for (std::string_view rest = full; !rest.empty(); rest.remove_prefix(1))
    {
        if (constexpr std::string_view anonymous = "(anonymous namespace)::"; rest.starts_with(anonymous))
        {
            rest.remove_prefix(anonymous.size() - 1);
        }
        else if (const char letter = rest.front(); (letter == '<' || letter == '(') &&
                                                   !name.ends_with("operator") &&
                                                   !name.ends_with("operator<"))
        {
            ++depth;
        }
        else if (depth > 0)
        {
            depth -= letter == '>' || letter == ')' ? 1 : 0;
        }
        else
        {
            name += letter;
        }
    }
    return name.empty() ? "?" : name;
}

std::string describeFrame(const Frame& frame)
{
    return frame.file.empty()
               ? fmt::format("{} ({}+{:#x})", shortName(frame.function), frame.module, frame.offset)
               : fmt::format("{} at {}:{}", shortName(frame.function), frame.file, frame.line);
}

std::string usersLineAt(const void* address)
{
    if (const std::string module = moduleAt(address).module; module.empty() || isLibraryModule(module))
    {
        return {};
    }
    const std::vector<Frame> frames = framesAt(address);
    const auto frame = std::ranges::find_if(frames, isUsersFrame);
    if (frame == frames.end())
    {
        return {};
    }
    return frame->file.empty() ? describeFrame(*frame) : fmt::format("{}:{}", frame->file, frame->line);
}

struct KnownPlaces
{
    std::recursive_mutex mutex;
    std::map<const void*, std::string> byAddress;
    std::unordered_map<const char*, std::uint64_t> fileHashes;

    /// By the file, the line, and hashes of the call path and the activity.
    std::map<std::tuple<const char*, unsigned, std::uint64_t, std::size_t>, const CallPlace*> byOrigin;
    std::set<CallPlace> places;
};

KnownPlaces& knownPlaces()
{
    static KnownPlaces& instance = *new KnownPlaces;
    return instance;
}

} // namespace

Stack Stack::here()
{
    Stack stack;
    stack.size = backtrace(stack.frames.data(), static_cast<int>(stack.frames.size()));
    return stack;
}

bool isLibraryModule(std::string_view path)
{
    return startsWithAny(lastPart(path), {"libhalocline_", "libc.", "libstdc++", "libpthread", "libmpi",
                                          "libopen-", "mca_", "libpmix", "libasan", "linux-vdso"});
}

bool isLibraryFile(std::string_view file)
{
    constexpr std::string_view own = __FILE__;
    const std::string_view sources = own.substr(0, own.rfind("Pstream/"));
    const auto holds = [&](std::string_view folder) { return file.find(folder) != std::string_view::npos; };
    if ((!sources.empty() && file.starts_with(sources)) || holds("/include/c++/") || holds("/Eigen/src/"))
    {
        return true;
    }
    // Headers may be installed anywhere, and line tables spell their paths in their own way.
    const auto within = [&](std::string_view layer)
    {
        const std::size_t at = file.rfind(fmt::format("/{}/", layer));
        const std::string_view root = file.substr(0, at + 1);
        return at != std::string_view::npos &&
               (root.ends_with("include/halocline/") || root.ends_with(sources));
    };
    return std::ranges::any_of(std::array{"core", "Pstream", "embedding", "io", "mesh", "fields", "linear",
                                          "finiteVolume", "turbulence", "buoyancy", "multiphase", "monitors",
                                          "decomposition", "utilities"},
                               within);
}

std::uint64_t hashOfUsersFile(Location where)
{
    KnownPlaces& known = knownPlaces();
    const std::lock_guard lock(known.mutex);
    const auto [entry, isNew] = known.fileHashes.try_emplace(where.file_name());
    if (isNew && !isLibraryFile(where.file_name()))
    {
        entry->second = std::hash<std::string_view>()(where.file_name()) | 1;
    }
    return entry->second;
}

std::string usersLine(const Stack& stack)
{
    KnownPlaces& known = knownPlaces();
    const std::lock_guard lock(known.mutex);
    for (const void* address : std::span(stack.frames).first(stack.size))
    {
        const auto [entry, isNew] = known.byAddress.try_emplace(address);
        if (isNew)
        {
            entry->second = usersLineAt(callBefore(address));
        }
        if (!entry->second.empty())
        {
            return entry->second;
        }
    }
    return {};
}

std::string describeStack(const Stack& stack, const void* first)
{
    const std::span addresses = std::span(stack.frames).first(stack.size);
    const auto start = std::ranges::find(addresses, first);
    std::string text;
    std::string previous;
    for (const void* address :
         std::span(start == addresses.end() ? addresses.begin() : start, addresses.end()))
    {
        for (const Frame& frame : framesAt(address == first ? address : callBefore(address)))
        {
            // The standard library's wrappers say nothing, and neither does a recursion's next turn.
            const bool wrapper = !text.empty() && frame.file.find("/include/c++/") != std::string::npos;
            if (const std::string line = describeFrame(frame);
                !wrapper && std::exchange(previous, line) != line)
            {
                text += fmt::format("  {}\n", line);
            }
            if (frame.function == "main")
            {
                return text;
            }
        }
    }
    return text;
}

CallPlace placeOfCall(Location where, const Stack& stack, std::string_view activity)
{
    const std::string users = isLibraryFile(where.file_name()) ? usersLine(stack) : "";
    const std::string line = users.empty() ? fmt::format("{}:{}", where.file_name(), where.line()) : users;
    if (!activity.empty())
    {
        return {line, fmt::format("{} ({})", line, activity)};
    }
    return {line, users.empty()
                      ? line
                      : fmt::format("{} (through {}:{})", users, lastPart(where.file_name()), where.line())};
}

const CallPlace& placeOfCall(Location where)
{
    KnownPlaces& known = knownPlaces();
    const std::lock_guard lock(known.mutex);
    // Recursion has paths without end.
    if (constexpr std::size_t mostOrigins = 16384; known.byOrigin.size() > mostOrigins)
    {
        known.byOrigin.clear();
    }
    const auto findPlace = [&](bool traced)
    {
        const CallPlace*& place =
            known.byOrigin[{where.file_name(), where.line(), traced ? hashOfCallPath() : 0,
                            std::hash<std::string_view>()(activityName())}];
        if (place == nullptr)
        {
            place =
                &*known.places.insert(placeOfCall(where, traced ? Stack::here() : Stack(), activityName()))
                      .first;
        }
        return place;
    };
    if (hashOfUsersFile(where) != 0)
    {
        return *findPlace(false);
    }
    // A solve makes thousands of calls from one line of the user's, so it is traced once.
    static constinit thread_local std::pair<std::uint64_t, const CallPlace*> ofActivity{0, nullptr};
    if (activityNumber() == 0 || ofActivity.first != activityNumber())
    {
        // An activity of the user's own spans many lines.
        const bool ours =
            activityNumber() != 0 && usersLine({{const_cast<void*>(activityOrigin())}, 1}).empty();
        ofActivity = {ours ? activityNumber() : 0, findPlace(true)};
    }
    return *ofActivity.second;
}

} // namespace halocline::detail::diagnosis
