#pragma once

#include <monitors/FunctionObject.hpp>

#include <map>

namespace halocline::detail
{

/// controlDict's `functions`, kept in step with edits of that file. Both calls are collective.
class FunctionList
{
public:
    explicit FunctionList(const FvMesh& mesh);

    /// Runs those that are due at the end of the present step.
    void endStep();

private:
    class Schedule
    {
    public:
        explicit Schedule(const Dictionary& settings);

        bool isDue(const Time& time) const;

    private:
        std::string control_;
        double interval_;
        double start_;
        double end_;
    };

    struct Function
    {
        /// The entry's text, by which an edit is noticed.
        std::string settings;

        /// Both are missing if the function is off or skipped.
        std::optional<Schedule> schedule{};
        std::unique_ptr<FunctionObject> object{};
    };

    void read();
    Function make(const std::string& name, const Dictionary& settings) const;

    const FvMesh& mesh_;
    int revision_ = 0;
    std::map<std::string, Function> functions_;
};

} // namespace halocline::detail
