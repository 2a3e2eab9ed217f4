#pragma once

#include <io/Time.hpp>

#include <chrono>

namespace halocline::detail
{

/// Shows how far a run has come on the user's terminal, if there is one: on a line of its own where
/// the log goes to a file, and otherwise in the window's title, so as to leave the log alone.
class Progress
{
public:
    Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void show(const Time& time);

private:
    void print(const std::string& text) const;

    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    int terminal_;

    /// The process that the user's shell started: this one, or its launcher.
    int job_;
    bool ownsLine_ = false;
};

} // namespace halocline::detail
