#include <core/vectorise.hpp>

#include <algorithm>
#include <cstdlib>

namespace halocline::simd
{

int vectorBytes()
{
#if defined(__x86_64__)
    static const int bytes = []
    {
        const int widest = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
        const char* limit = std::getenv("HALOCLINE_VECTOR_BYTES");
        return limit == nullptr
                   ? widest
                   : static_cast<int>(std::clamp<long>(std::strtol(limit, nullptr, 10), 16, widest));
    }();
    return bytes;
#else
    return 16;
#endif
}

} // namespace halocline::simd
