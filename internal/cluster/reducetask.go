package cluster

import (
	"context"

	"linemill/engine"
	"linemill/sortx"
)

// reduce writes the part of a partition, and returns its path for the caller to deliver. A job
// without reducers has one such task too, which checks the map tasks' findings against each other.
func (t *Task) reduce(ctx context.Context, job engine.Job, partition int, pairs pairSource) (parts []string, done receipt, err error) {
	r := &receiver{read: pairs}
	reports, err := r.readReports()
	if err != nil {
		return nil, done, err
	}
	job.Output = t.localOutput()
	counts, hasPart, err := writePart(ctx, job, partition, reports, r)
	if err == nil && hasPart {
		parts, err = t.nameParts(1, func(int) string { return partName(partition) })
	}
	done = t.receiptFor(parts, counts)
	for _, report := range reports {
		done.add(report.Receipt)
	}
	return parts, done, err
}

func writePart(ctx context.Context, job engine.Job, partition int, reports []report, r *receiver) (_ engine.Counts, hasPart bool, err error) {
	findings := make([]engine.Findings, len(reports))
	for i := range reports {
		findings[i] = reports[i].Findings
	}
	if job.First().Reducers > 0 {
		result, err := engine.ReducePartition(ctx, job, partition, findings, &sortx.Sequence{Read: r.readItem})
		if err != nil {
			return engine.Counts{}, false, err
		}
		return result.Counts, true, nil
	}
	plan, err := engine.NewPlan(job)
	if err == nil {
		err = plan.Judge(findings)
	}
	if err != nil || !plan.Decisions().OnePart {
		return engine.Counts{}, false, err
	}
	return engine.Counts{}, true, joinParts(ctx, *plan.Job(), reports, r)
}
