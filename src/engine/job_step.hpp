#pragma once

#include "engine/step.hpp"

namespace cuzk::engine {

/// One partition of a job; or, before the job has any, the job.
struct Member {
    JobPointer job;
    size_t index;

    Partition& partition() const { return job->partitions[index]; }
};

/// A step that works for jobs, and accounts to them for its time.
class JobStep : public Step {
public:
    void finish(const std::optional<Failure>& failure) final;

protected:
    /// Members of one job are adjacent.
    JobStep(State& state, Activity::Kind kind, std::vector<Member> members, std::optional<size_t> device = {});

    /// Under the lock, once the step's spans are with its jobs.
    virtual void conclude(const std::optional<Failure>& failure) = 0;
    /// Whether a `run` that did not throw gave what it was for.
    virtual bool has_result() const { return true; }

    const std::vector<Member>& members() const { return members_; }
    const std::vector<Job*>& jobs() const { return jobs_; }
    /// For `run`.
    trace::Timeline& timeline() { return timeline_; }

private:
    std::vector<trace::Span> framed_spans() const;
    void announce(const std::vector<trace::Span>& spans);

    Activity activity_;
    std::vector<Member> members_;
    std::vector<size_t> places_;  // Of each member's activity among its job's.
    std::vector<Job*> jobs_;
    trace::Timeline timeline_;
};

}  // namespace cuzk::engine
