// Saying which rank crashed, and where.

#include <Pstream/diagnosis/activities.hpp>
#include <Pstream/diagnosis/stack.hpp>
#include <Pstream/shared/Host.hpp>
#include <Pstream/transport/log.hpp>
#include <Pstream/warning.hpp>

#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdlib>

namespace halocline::detail::diagnosis
{
namespace
{

constexpr std::array<std::pair<int, std::string_view>, 5> crashSignals{{
    {SIGSEGV, "SIGSEGV (a bad address, or the end of the stack)"},
    {SIGBUS, "SIGBUS (a bad address, or a mapped file that is gone or full)"},
    {SIGFPE, "SIGFPE (an integer division by zero, or a trapped floating-point fault)"},
    {SIGILL, "SIGILL (an illegal instruction)"},
    {SIGABRT, "SIGABRT (a failed assertion, or a damaged heap)"},
}};

/// How long a crashed rank may take over its trace, or wait for another's.
constexpr unsigned crashSeconds = 10;

void writeRaw(std::string_view text)
{
    static_cast<void>(!write(STDERR_FILENO, text.data(), text.size()));
}

struct Crash
{
    int signal = 0;
    Stack stack;
    const void* failed = nullptr;
};

constinit Crash crash;

void handleOnce(int signal, void (*handler)(int, siginfo_t*, void*))
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
    sigaction(signal, &action, nullptr);
}

/// The launcher and the shell see the signal itself, and a core file is written as usual.
void endByCrash()
{
    std::signal(crash.signal, SIG_DFL);
    raise(crash.signal);
}

void onBrokenHeap(int /*signal*/, siginfo_t* /*details*/, void* /*context*/)
{
    alarm(crashSeconds);
    writeBareStack(crash.stack, crash.failed);
    endByCrash();
}

/// A readable trace allocates, and the crash may have left the heap locked or damaged.
void writeTrace()
{
    for (const int signal : {SIGALRM, SIGABRT, SIGSEGV})
    {
        handleOnce(signal, onBrokenHeap);
    }
    // A block too large for a thread's cache takes the lock.
    alarm(1);
    void* volatile block = std::malloc(std::size_t{1} << 14);
    std::free(block);
    alarm(crashSeconds);
    writeRaw(describeStack(crash.stack, crash.failed));
}

/// No unwinder can start from where a wild call has landed, so this goes back to the call.
void undoWildCall([[maybe_unused]] const siginfo_t& details, [[maybe_unused]] ucontext_t& context)
{
#if defined(__x86_64__)
    auto& registers = context.uc_mcontext.gregs;
    if (details.si_signo == SIGSEGV && registers[REG_RIP] == reinterpret_cast<greg_t>(details.si_addr))
    {
        registers[REG_RIP] = *std::bit_cast<const greg_t*>(registers[REG_RSP]) - 1;
        registers[REG_RSP] += sizeof(greg_t);
    }
#endif
}

void onCrash(int signal, siginfo_t* details, void* context)
{
    std::signal(SIGALRM, SIG_DFL);
    alarm(2 * crashSeconds);
    const Session& state = session();
    const bool parallel = state.running && state.baseSize > 1;
    if (parallel && !state.host->claimFailure())
    {
        sleep(crashSeconds);
    }

    awaitHeldLines();

    std::array<char, 512> line{};
    char* end = parallel ? fmt::format_to(line.data(), "[{}] ", state.baseRank) : line.data();
    end = fmt::format_to(end, "{}", fatalPrefix);
    end = parallel ? fmt::format_to(end, "rank {} ", state.baseRank) : fmt::format_to(end, "the program ");
    end = fmt::format_to(
        end, "crashed with {}{}{}\n",
        std::ranges::find(crashSignals, signal, &std::pair<int, std::string_view>::first)->second,
        activityName().empty() ? "" : " during ", activityName());
    writeRaw({line.data(), end});

    // Below this handler lie the system's return from a signal, and then the instruction that failed.
    undoWildCall(*details, *static_cast<ucontext_t*>(context));
    const Stack stack = Stack::here();
    const auto* const trampoline = std::ranges::find(stack.frames, __builtin_return_address(0));
    crash = {signal, stack, stack.frames.end() - trampoline > 1 ? trampoline[1] : nullptr};
    writeTrace();
    endByCrash();
}

} // namespace

void reportCrashes()
{
    static std::once_flag installed;
    const auto install = []
    {
        // Loads the unwinder now, and gives an overflowing stack somewhere to report from.
        static_cast<void>(Stack::here());
        static std::array<std::byte, std::size_t{1} << 18> spare;
        if (stack_t present{}; sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0)
        {
            stack_t ours{};
            ours.ss_sp = spare.data();
            ours.ss_size = spare.size();
            sigaltstack(&ours, nullptr);
        }
        for (const auto& [signal, meaning] : crashSignals)
        {
            struct sigaction action = {};
            if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
            {
                handleOnce(signal, onCrash);
            }
        }
    };
    std::call_once(installed, install);
}

} // namespace halocline::detail::diagnosis
