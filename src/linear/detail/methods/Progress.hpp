#pragma once

#include <linear/detail/methods/Iteration.hpp>

#include <cmath>

namespace halocline::linear
{

/// Follows one unknown through an iteration.
class Progress
{
public:
    Progress() = default;

    /// It fails unless every `patience` iterations lower the residual by the factor `pace`.
    Progress(const IterationContext& context, Unknown& unknown, int patience, double pace = 1)
        : context_(&context), unknown_(&unknown), patience_(patience), pace_(pace), running_(true)
    {
    }

    bool running() const { return running_; }
    bool failed() const { return failed_; }

    void fail()
    {
        failed_ = failed_ || running_;
        running_ = false;
    }

    bool isEnough(double sumOfResiduals) const
    {
        const int count = unknown_->nIterations + 1;
        return sumOfResiduals == 0 ||
               (sumOfResiduals * unknown_->unit < unknown_->goal && count >= context_->minIter);
    }

    Outcome outcome() const { return failed_ ? Outcome::gaveUp : Outcome::finished; }

    /// Ends an iteration without its residual, and so without a reduction, if that is unlikely to have met
    /// the goal. It is so when the last one was measured and was far off.
    bool skipsMeasurement()
    {
        constexpr double mostFall = 100;
        if (!std::exchange(measured_, false) || !(unknown_->estimate > mostFall * unknown_->goal) ||
            unknown_->nIterations + 1 >= context_->maxIter)
        {
            return false;
        }
        ++unknown_->nIterations;
        ++sinceBest_;
        return true;
    }

    /// Ends an iteration.
    void record(double sumOfResiduals)
    {
        if (!running_)
        {
            return;
        }
        const double norm = sumOfResiduals * unknown_->unit;
        unknown_->estimate = norm;
        measured_ = true;
        ++sinceBest_;
        if (norm < pace_ * best_)
        {
            best_ = norm;
            sinceBest_ = 0;
        }
        if (!std::isfinite(norm) || (sinceBest_ > patience_ && !isEnough(sumOfResiduals)))
        {
            fail();
        }
        running_ = running_ && !isEnough(sumOfResiduals);
        running_ = ++unknown_->nIterations < context_->maxIter && running_;
    }

private:
    const IterationContext* context_ = nullptr;
    Unknown* unknown_ = nullptr;
    int patience_ = 0;
    double pace_ = 1;
    int sinceBest_ = 0;

    /// It starts after the first iteration, which on flat cells can raise the residual a hundredfold.
    double best_ = HUGE_VAL;
    bool running_ = false;
    bool failed_ = false;
    bool measured_ = false;
};

/// Follows unknowns that iterate in step.
class JointProgress
{
public:
    JointProgress(const IterationContext& context, Unknowns unknowns, int patience)
    {
        for (std::size_t c = 0; c < unknowns.size(); ++c)
        {
            parts_[c] = Progress(context, *unknowns[c], patience);
        }
    }

    Progress& operator[](std::size_t c) { return parts_[c]; }
    bool running() const
    {
        return std::any_of(parts_.begin(), parts_.end(), std::mem_fn(&Progress::running));
    }

    Outcome outcome() const
    {
        return std::any_of(parts_.begin(), parts_.end(), std::mem_fn(&Progress::failed)) ? Outcome::gaveUp
                                                                                         : Outcome::finished;
    }

    /// Calls `function(c, k)` for each unknown c that is still running, where k counts those.
    template<class Function>
    void forRunning(Function function)
    {
        for (std::size_t c = 0, k = 0; c < parts_.size(); ++c)
        {
            if (parts_[c].running())
            {
                function(c, k++);
            }
        }
    }

private:
    std::array<Progress, 3> parts_;
};

} // namespace halocline::linear
