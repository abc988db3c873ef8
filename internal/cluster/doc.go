// Package cluster runs a job on Hadoop or Spark, with linemill itself as every task.
//
// Hadoop and Spark have their own rules for lines, keys and codecs, which differ a little from
// linemill's. So neither gets to see records. The cluster only schedules tasks and moves bytes:
//
//	client      lists the input, and ships its own binary with a plan     submit.go
//	map task    copies its share of the input to its own disk,            share.go
//	            and runs the engine's map side on that                    maptask.go
//	shuffle     carries the engine's items as pairs of byte strings       shuffle.go
//	reduce task runs the engine's reduce side, delivers the part,         reducetask.go
//	            and tells the client what it has delivered                receipt.go
//
// Those files serve both back ends. The files hadoop_* and spark_* hold what differs: how a
// job is submitted, how pairs travel, and who commits the parts.
//
// An attempt delivers to a directory of its own, and only one attempt of each task is
// committed. So the cluster may retry a task, or run it twice at once.
package cluster
