// Package watch reports the files that a command and its descendants name.
//
// On Linux, a seccomp filter holds each system call that takes a path until the
// watcher has read the path, and then lets the call go on. That needs no root, and
// does not touch reads and writes. It is no sandbox: it is there to keep a cache
// right, and trusts the command not to hide.
//
//	linemill ──starts──▶ launcher ──installs the filter, then becomes──▶ command
//	    ▲                                                                   │
//	    └──────────── open("helper.py") waits for an answer ◀───────────────┘
//
// Start with [Available], and then [New] for each task.
package watch

// An Op is what a process is about to do with a path.
type Op uint8

const (
	// Look asks about a file without opening it, as stat does.
	Look Op = iota
	// Read opens a file, and may change it only if it is opened for writing too.
	Read
	// Run executes a file.
	Run
	// List reads the names in a directory.
	List
	// Create is Read, for a file that is made if it is absent.
	Create
	// CreateTemp makes a new file or directory that only its owner may use, as mktemp does.
	CreateTemp
	// Write changes a file.
	Write
	// Relink adds, replaces or removes a name, and does not follow a link of that name.
	Relink
)

// An Access is one use of a path.
type Access struct {
	Op Op
	// Path is as the process spelled it, and Dir is what a relative one starts from.
	Path, Dir string
	Thread    int
}

// An Observer is told what the watched processes do, before it takes effect. Its
// methods may be called from several goroutines at once.
type Observer interface {
	Access(Access)
	// Untracked reports an act that no list of files accounts for, in words that
	// follow "it": "used the network".
	Untracked(act string)
	// Unrepeatable reports, in the same form, a mishap that may not happen again: "left a process running".
	Unrepeatable(event string)
}
