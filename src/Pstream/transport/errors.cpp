#include <Pstream/detail/reduction.hpp>
#include <Pstream/diagnosis/seam.hpp>
#include <Pstream/transport/log.hpp>

#include <boost/core/demangle.hpp>

#include <cstdio>

namespace halocline::detail
{
namespace
{

struct TypeNames
{
    std::mutex mutex;
    std::map<TypeCode, std::string> byCode;
};

TypeNames& typeNames()
{
    static TypeNames& names = *new TypeNames;
    return names;
}

} // namespace

std::string demangle(const std::type_info& type)
{
    return boost::core::demangle(type.name());
}

TypeCode registerType(const std::string& name)
{
    const auto code = static_cast<TypeCode>(std::hash<std::string>()(name));
    const std::lock_guard lock(typeNames().mutex);
    typeNames().byCode.emplace(code, name);
    return code;
}

std::string nameOfType(TypeCode code)
{
    const std::lock_guard lock(typeNames().mutex);
    const auto found = typeNames().byCode.find(code);
    return found == typeNames().byCode.end() ? "data of an unknown type" : found->second;
}

std::string describe(Location where)
{
    return fmt::format("{}:{}", where.file_name(), where.line());
}

void printError(std::string_view text)
{
    writeHeldLines();
    std::fwrite(text.data(), 1, text.size(), stderr);
    std::fflush(stderr);
}

[[gnu::noinline]] void refuse(const Call& call, std::string_view cause)
{
    throw Error("{} at {}: {}", call.name, diagnosis::placeOfCall(call.where).text, cause);
}

void refuseMpi(const Call& call, int code)
{
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    static_cast<void>(tryMpi(MPI_Error_string, code, text.data(), &length));
    refuse(call, "MPI reports: {}", std::string_view(text.data(), length));
}

void refuseUnequalLists(const Call& call, std::size_t mine, std::size_t theirs)
{
    refuse(call, "this rank's list has {} entries, but another's has {}", mine, theirs);
}

void refuseUnequalOperands(std::size_t first, std::size_t second)
{
    throw Error("an operator goes element by element, but one list has {} entries and the other {}", first,
                second);
}

void refuseCount(const Call& call, std::int64_t count)
{
    refuse(call, "the count {} does not fit the type that is to hold it", count);
}

} // namespace halocline::detail
