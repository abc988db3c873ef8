//go:build amd64 || arm64

package watch

// With TZ unset, glibc asks about /etc/localtime in each call of localtime. A mapper that
// formats a time for each record would then wait for the watcher once for each record.
// So every task counts as having read that file, and the filter lets those calls pass.
//
// A filter cannot read a path, but it sees the path's address and the instruction's.
// Both lie in libc, so their distance is the same in every process, wherever libc is loaded.

import (
	"encoding/json"
	"slices"

	"golang.org/x/sys/unix"
)

const zoneFile = "/etc/localtime"

// A shortcut is a system call that the filter lets pass: one that libc makes with its own
// string constant for zoneFile.
type shortcut struct {
	Number   uint32
	Argument int    // the path
	InPage   uint32 // the part of the instruction's address that loading does not change
	Distance uint32 // from the path to the instruction
}

const inPageMask = 1<<12 - 1

func (c *call) learnShortcut(path string, address uint64) {
	if c.trial == nil || path != zoneFile {
		return
	}
	s := shortcut{c.number, slices.Index(c.args[:], address), uint32(c.instruction) & inPageMask, uint32(c.instruction - address)}
	if !slices.Contains(c.trial.shortcuts, s) {
		c.trial.shortcuts = append(c.trial.shortcuts, s)
	}
}

// addTo adds instructions that allow a call of the shortcut's number if all else matches too.
func (s shortcut) addTo(p *program) {
	loadDistance := func(half uint32) {
		p.load(argumentOffset(s.Argument) + half)
		p.add(unix.BPF_MISC|unix.BPF_TAX, 0)
		p.load(instructionOffset + half)
		p.add(unix.BPF_ALU|unix.BPF_SUB|unix.BPF_X, 0)
	}
	p.load(instructionOffset)
	p.add(unix.BPF_ALU|unix.BPF_AND|unix.BPF_K, inPageMask)
	p.ifEqual(s.InPage, func() {
		loadDistance(highHalf)
		p.ifEqual(0, func() {
			loadDistance(0)
			p.answerIf(s.Distance, allow)
		})
	})
}

func formatShortcuts(shortcuts []shortcut) string {
	text, _ := json.Marshal(shortcuts) // numbers cannot fail
	return string(text)
}

func parseShortcuts(text string) (shortcuts []shortcut) {
	_ = json.Unmarshal([]byte(text), &shortcuts) // without them, watching is only slower
	return shortcuts
}
