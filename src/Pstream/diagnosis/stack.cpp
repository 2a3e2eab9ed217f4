#include <Pstream/diagnosis/stack.hpp>

#include <boost/core/demangle.hpp>
#include <fmt/format.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#ifdef HALOCLINE_BACKTRACE_HEADER
#include HALOCLINE_BACKTRACE_HEADER
#endif

#include <algorithm>
#include <span>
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

constexpr auto ignoreError = [](void*, const char*, int) {};

/// libbacktrace maps its own memory.
backtrace_state* lineTables()
{
    static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignoreError, nullptr);
    return state;
}

/// Replaces `frames`, which has the address's module, with what the line tables and the symbols say.
void readDebugInformation(std::uintptr_t address, std::vector<Frame>& frames)
{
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
    backtrace_syminfo(lineTables(), address, takeSymbol, ignoreError, frames.data());
    backtrace_pcinfo(lineTables(), address, takeLine, ignoreError, &frames);
    if (frames.size() > 1)
    {
        frames.erase(frames.begin());
    }
}

/// False if the address has none.
bool writeLinesAt(const void* address)
{
    const auto writeLine = [](void* written, std::uintptr_t, const char* file, int line, const char* function)
    {
        if (file != nullptr)
        {
            std::array<char, 512> text{};
            char* end = fmt::format_to_n(text.data(), text.size() - 1, "  {:.100} at {}:{}",
                                         function != nullptr ? function : "?", file, line)
                            .out;
            *end++ = '\n';
            *static_cast<bool*>(written) = write(STDERR_FILENO, text.data(), end - text.data()) > 0;
        }
        return 0;
    };
    bool written = false;
    backtrace_pcinfo(lineTables(), reinterpret_cast<std::uintptr_t>(address), writeLine, ignoreError,
                     &written);
    return written;
}

#else

bool writeLinesAt(const void* /*address*/)
{
    return false;
}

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

std::span<void* const> addressesFrom(const Stack& stack, const void* first)
{
    const std::span addresses = std::span(stack.frames).first(stack.size);
    const auto start = std::ranges::find(addresses, first);
    return {start == addresses.end() ? addresses.begin() : start, addresses.end()};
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

std::string usersLineAt(const void* returnAddress)
{
    const void* address = callBefore(returnAddress);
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

std::string describeStack(const Stack& stack, const void* first)
{
    std::string text;
    std::string previous;
    for (const void* address : addressesFrom(stack, first))
    {
        for (const Frame& frame : framesAt(address == first ? address : callBefore(address)))
        {
            // The standard library's wrappers say nothing, and neither does a recursion's next turn.
            const bool wrapper =
                (!text.empty() && frame.file.find("/include/c++/") != std::string::npos) ||
                (frame.function.empty() && startsWithAny(frame.module, {"libstdc++", "libgcc_s"}));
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

void writeBareStack(const Stack& stack, const void* first)
{
    for (void* const& address : addressesFrom(stack, first))
    {
        if (!writeLinesAt(address == first ? address : callBefore(address)))
        {
            backtrace_symbols_fd(&address, 1, STDERR_FILENO);
        }
    }
}

} // namespace halocline::detail::diagnosis
