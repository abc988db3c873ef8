package benchcmd

// This file prints results as a table, with a line for each peer.

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"linemill/bench"
)

const (
	ourColumns  = "%-15s %7s %8s %5s %8s %7s  "
	peerColumns = "%-13s %8s %7s %7s  %s"
)

func heading(machine bench.Machine, runs int) string {
	return fmt.Sprintf("%d cores; %s; median of %d; targets are for --size full on two cores\n\n", machine.Cores, machine.Sort, runs) +
		fmt.Sprintf(ourColumns+peerColumns+"\n", "workload", "input", "time", "cores", "memory", "spilled", "peer", "time", "ratio", "user", "target")
}

func formatResult(r bench.Result) string {
	switch {
	case r.Skipped != "":
		return fmt.Sprintf("%-15s skipped: %s\n", r.Workload, r.Skipped)
	case r.Failed != "":
		return fmt.Sprintf("%-15s failed: %s\n", r.Workload, strings.ReplaceAll(r.Failed, "\n", "\n    "))
	}
	ours, spilled := r.Linemill, "-"
	if ours.SpilledBytes > max(r.InputBytes/100, 1<<20) { // less is the file system's own
		spilled = humanize.Bytes(uint64(ours.SpilledBytes))
	}
	left := fmt.Sprintf(ourColumns, r.Workload, humanize.Bytes(uint64(r.InputBytes)), seconds(ours.Seconds),
		fmt.Sprintf("%.1f", ours.CPUSeconds/ours.Seconds), humanize.IBytes(uint64(ours.PeakBytes)), spilled)

	var text strings.Builder
	for _, right := range remarks(r) {
		text.WriteString(strings.TrimRight(left+right, " ") + "\n")
		left = strings.Repeat(" ", len(left))
	}
	return text.String()
}

// remarks are the lines to the right of linemill's own figures.
func remarks(r bench.Result) (lines []string) {
	if r.BusyTarget > 0 {
		lines = append(lines, formatBusy(r.Linemill.Busy, r.BusyTarget))
	}
	for _, c := range r.Peers {
		lines = append(lines, formatPeer(c))
		if c.Busy != nil {
			lines = append(lines, "  "+formatBusy(c.Busy, 0))
		}
	}
	if repeated := r.RepeatedMappers; repeated != nil {
		lines = append(lines, fmt.Sprintf("mappers started on known files: %d; target 0 %s", *repeated, verdict(*repeated == 0)))
	}
	return lines
}

func formatPeer(c bench.Comparison) string {
	if c.Skipped != "" {
		lines := strings.SplitN(c.Skipped, "\n", 3) // of a failed command, the first line of stderr
		return fmt.Sprintf("%-13s skipped: %s", c.Peer, lines[min(1, len(lines)-1)])
	}
	var notes []string
	if c.Target > 0 {
		notes = append(notes, fmt.Sprintf("%.3gx %s", c.Target, verdict(c.Ratio >= c.Target)))
	}
	if c.Ratio == 0 {
		notes = append(notes, "(ran once, to check the output)")
	}
	if !c.Compared {
		notes = append(notes, "(does a part of the job)")
	}
	if c.NormalisedBy != "" {
		notes = append(notes, "(outputs normalised)")
	}
	return fmt.Sprintf(peerColumns, c.Peer, seconds(c.Seconds), ratio(c.Ratio), ratio(c.UserRatio), strings.Join(notes, " "))
}

func formatBusy(busy *bench.BusyCores, target float64) string {
	if busy == nil {
		return "busy cores: unknown; that takes Linux, and a longer run"
	}
	text := fmt.Sprintf("busy cores: %.2f reading, %.2f writing (idlest tenth %.1f)", busy.Reading, busy.Writing, busy.IdlestTenth)
	if target > 0 {
		text += fmt.Sprintf("; target %.1f %s", target, verdict(min(busy.Reading, busy.Writing) >= target))
	}
	return text
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}

func ratio(r float64) string {
	if r == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", r)
}

func seconds(s float64) string {
	if s < 0.1 {
		return fmt.Sprintf("%.1f ms", 1000*s)
	}
	return fmt.Sprintf("%.2f s", s)
}
