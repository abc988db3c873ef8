package hadoop

import (
	"fmt"

	"linemill/engine"
	"linemill/internal/observe/profile"
)

// counterReport returns Hadoop's own counters and then the commands', as Hadoop's log lists them.
func counterReport(mapTasks, reducers int, flow engine.Flow, user []profile.Counter) string {
	var counters []profile.Counter
	add := func(group, name string, value int64) {
		counters = append(counters, profile.Counter{Group: group, Name: name, Value: value})
	}
	const job, framework = "Job Counters ", "Map-Reduce Framework" // the space is Hadoop's
	add(job, "Launched map tasks", int64(mapTasks))
	if reducers > 0 {
		add(job, "Launched reduce tasks", int64(reducers))
	}
	add(framework, "Map input records", flow.MapInput-flow.Filtered-flow.Skipped)
	add(framework, "Map output records", flow.MapOutput)
	if flow.Skipped > 0 {
		add(framework, "Map skipped records", flow.Skipped)
	}
	if flow.Filtered > 0 {
		add(framework, "Map overlong records", flow.Filtered)
	}
	if reducers > 0 {
		add(framework, "Combine input records", flow.CombineInput)
		add(framework, "Combine output records", flow.CombineOutput)
		add(framework, "Reduce input groups", flow.ReduceGroups)
		add(framework, "Reduce input records", flow.ReduceInput)
		add(framework, "Reduce output records", flow.Output)
	}
	counters = append(counters, user...)
	return fmt.Sprintf("Counters: %d%s", len(counters), profile.ListCounters(counters))
}
