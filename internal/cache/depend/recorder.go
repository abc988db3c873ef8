package depend

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"linemill/internal/cache/watch"
)

// A Recorder collects the dependencies of one task, as a [watch.Observer].
//
// It notes each path as it is when the task first names it. [Recorder.Finish] looks
// again, since a result may be kept only if no dependency changed while the task ran.
type Recorder struct {
	files   *Files
	command string

	mu        sync.Mutex
	seen      map[string]*sighting
	bytecode  map[string]string // states, by path
	variables map[string]bool
	threads   map[int]*thread
	running   map[string]bool // the scripts whose interpreters are being noted, which may form a loop

	// Either keeps the result out of the cache. unfit may also mean a side effect, and once
	// it is set, further accesses are ignored. unrepeatable is harmless, such as running date.
	unfit, unrepeatable error
}

// maxRemembered bounds a recorder's memory, to some ten megabytes.
const maxRemembered = 20_000

// A sighting is a path as the task first found it.
type sighting struct {
	stamp  stamp
	latest stamp // differs only in a directory's times
	// state is taken when the file is opened, if the stamp is too recent to show a later write.
	state           string
	isOpened, isRun bool
	// isScratch says that the task made the file in a temporary directory. Such a
	// file and all below it are the task's own.
	isScratch bool
	// mayRemain says that a scratch file was made as mktemp does, so nobody else knows its name.
	mayRemain bool
	listing
}

// NewRecorder returns a recorder for a task that runs the given shell commands.
func (f *Files) NewRecorder(command string) *Recorder {
	r := &Recorder{
		files: f, command: command,
		seen: map[string]*sighting{}, bytecode: map[string]string{}, variables: map[string]bool{},
		threads: map[int]*thread{}, running: map[string]bool{},
	}
	r.Mention(command)
	return r
}

// Mention notes the volatile variables that a text names, if the task might act on that text.
func (r *Recorder) Mention(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	finder := Finder{searchesAll: true}
	_, _ = finder.Write([]byte(text)) // it never fails
	r.addVariables(finder.Names())
}

func (r *Recorder) addVariables(names []string) {
	for _, name := range names {
		r.variables[name] = true
	}
}

// Untracked implements [watch.Observer].
func (r *Recorder) Untracked(act string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuse("a task %s", act)
}

// Unrepeatable implements [watch.Observer].
func (r *Recorder) Unrepeatable(event string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteUnrepeatable(event)
}

func (r *Recorder) noteUnrepeatable(event string) {
	r.unrepeatable = cmp.Or(r.unrepeatable, errors.New("a task "+event))
}

// Unfit returns what the task did that may have had an effect outside it, or nil.
func (r *Recorder) Unfit() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unfit
}

// refuse notes why the result must not be kept, if no reason is known yet.
func (r *Recorder) refuse(format string, args ...any) {
	r.unfit = cmp.Or(r.unfit, fmt.Errorf(format, args...))
}

// Access implements [watch.Observer].
func (r *Recorder) Access(a watch.Access) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.access(a)
}

func (r *Recorder) access(a watch.Access) {
	if r.unfit != nil {
		return
	}
	path, seen := r.resolve(a)
	t := r.threads[a.Thread]
	if t == nil {
		t = new(thread)
		r.threads[a.Thread] = t
	}
	r.noteStep(t, a, path, seen)
	if len(r.seen)+len(r.bytecode)+len(r.threads) > maxRemembered {
		r.refuse("a task used more than the limit of %d files and processes", maxRemembered)
	}
	if seen == nil {
		return
	}
	isMissing := seen.stamp.missing != 0
	if a.Op != watch.Look && !seen.isOpened && seen.stamp.is(unix.S_IFREG) {
		if seen.isOpened = true; seen.stamp.isRecent() {
			seen.state, _ = r.files.state(path, seen.stamp) // finishFile meets the error again
		}
	}
	switch {
	case a.Op == watch.Look:
	case a.Op == watch.Run:
		r.noteInterpreter(a, path, seen)
		is := func(program string) bool {
			return !isMissing && (filepath.Base(a.Path) == program || filepath.Base(path) == program)
		}
		if t.isEnv = is("env") || is("printenv"); is("date") || is("gdate") {
			r.noteUnrepeatable("ran date")
		}
	case a.Op == watch.List:
		r.noteListing(path, seen, t)
	case a.Op != watch.Read && isMissing && r.files.isTemporary(path):
		seen.isScratch, seen.mayRemain = true, a.Op == watch.CreateTemp && slices.Contains(r.files.TempDirs, filepath.Dir(path))
	case a.Op == watch.Write, a.Op == watch.Relink, a.Op != watch.Read && isMissing:
		r.refuse("a task wrote %s", r.files.show(path))
	case seen.stamp.is(unix.S_IFDIR):
	case seen.stamp.is(unix.S_IFSOCK):
		r.refuse("a task talked to the server at %s", r.files.show(path))
	case !isMissing && !seen.stamp.is(unix.S_IFREG):
		r.refuse("a task read %s, which is a pipe or a device", r.files.show(path))
	}
}

// sight returns what the task first found at path. If recheck is set, it also refuses
// the result if the file has changed since.
func (r *Recorder) sight(path string, recheck bool) *sighting {
	seen := r.seen[path]
	if seen == nil {
		seen = &sighting{stamp: stampOf(path)}
		seen.latest = seen.stamp
		r.seen[path] = seen
	} else if recheck && !seen.isScratch {
		seen.latest = stampOf(path)
		if !seen.stamp.matches(seen.latest) {
			r.refuseChanged(path)
		}
	}
	return seen
}

func (r *Recorder) refuseChanged(path string) {
	r.refuse("%s changed while a task ran", r.files.show(path))
}

// Finish returns the task's dependencies once its processes have ended, or else
// the reason why its result must not be kept.
func (r *Recorder) Finish() (set Set, unfit error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	caveat := sayCaveat("the command", caveatIn([]byte(r.command)))
	for _, path := range slices.Sorted(maps.Keys(r.seen)) {
		if seen := r.seen[path]; r.unfit == nil && !seen.mayRemain {
			d, found := r.finishFile(path, seen)
			set = append(set, d)
			r.addVariables(found.variables)
			if found.hasHeader || filepath.Ext(path) != "" || strings.Contains(r.command, filepath.Base(path)) { // else it is data
				caveat = cmp.Or(caveat, sayCaveat(r.files.show(path), found.caveat))
			}
		}
	}
	if caveat != "" {
		set = append(set, Dependency{Kind: Caveat, Path: caveat})
	}
	for path, state := range r.bytecode {
		if r.files.bytecodeState(path) != state {
			r.refuseChanged(path)
		}
		set = append(set, Dependency{Bytecode, path, state})
	}
	set = append(set, r.finishListings()...)
	for _, t := range r.threads {
		if t.isEnv {
			r.addVariables(volatile)
		}
	}
	for name := range r.variables {
		set = append(set, Dependency{Kind: Variable, Path: name})
	}
	if err := cmp.Or(r.unfit, r.unrepeatable); err != nil {
		return nil, err
	}
	set.sort()
	return set, nil
}

func (r *Recorder) finishFile(path string, seen *sighting) (Dependency, findings) {
	now := stampOf(path)
	if !seen.stamp.matches(now) {
		if seen.isScratch {
			r.refuse("a task wrote %s", r.files.show(path))
		}
		r.refuseChanged(path)
		return Dependency{}, findings{}
	}
	if now.is(unix.S_IFREG) && !seen.isOpened {
		return Dependency{Status, path, now.status()}, findings{}
	}
	found, searchErr := r.files.search(path, now)
	state, err := r.files.state(path, now) // last, so that it shows a write during the search
	switch err = cmp.Or(searchErr, err); {
	case errors.Is(err, errChanged), seen.state != "" && seen.state != state:
		r.refuseChanged(path)
	case errors.Is(err, fs.ErrPermission) && !seen.isRun: // so the task could only ask about it
		state = now.status()
	case err != nil:
		r.refuse("%s, which a task used, cannot be read", r.files.show(path))
	}
	return Dependency{File, path, state}, found
}
