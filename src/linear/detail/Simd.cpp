#include <linear/detail/Simd.hpp>

#include <cstdlib>

namespace halocline::linear
{

#if defined(__x86_64__)

int vectorBytes()
{
    static const int bytes = []
    {
        const int widest = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
        const char* limit = std::getenv("HALOCLINE_VECTOR_BYTES");
        return limit == nullptr ? widest : std::clamp(std::atoi(limit), 16, widest);
    }();
    return bytes;
}

FlushSubnormals::FlushSubnormals() : saved_(__builtin_ia32_stmxcsr())
{
    constexpr unsigned flushResults = 0x8000;
    constexpr unsigned flushOperands = 0x40;
    __builtin_ia32_ldmxcsr(saved_ | flushResults | flushOperands);
}

FlushSubnormals::~FlushSubnormals()
{
    __builtin_ia32_ldmxcsr(saved_);
}

#else

int vectorBytes()
{
    return 16;
}

FlushSubnormals::FlushSubnormals() = default;
FlushSubnormals::~FlushSubnormals() = default;

#endif

} // namespace halocline::linear
