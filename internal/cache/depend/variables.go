package depend

// A program reads its environment without a system call, so all variables are part of a
// task's key. The exceptions are the volatile ones, which differ in every new terminal or
// for every task. Such a variable counts only for a task whose command or files may name it.

import (
	"bytes"
	"slices"
	"strings"
)

const (
	taskPrefix = "LINEMILL"
	// InputVariable holds the path of a task's file, which changes when logs are rotated.
	InputVariable = taskPrefix + "_INPUT"
	// numberVariable changes when a new file sorts before the task's own.
	numberVariable = taskPrefix + "_TASK"
)

var taskVariables = []string{InputVariable, numberVariable}

// sessionVariables belong to the terminal, the login and the shell. TERM, LINES, COLUMNS,
// DISPLAY and WINDOW are left out, since a user might choose such a name too.
var sessionVariables = strings.Fields(`
	TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID COLORTERM COLORFGBG GPG_TTY
	WINDOWID VTE_VERSION ITERM_SESSION_ID KITTY_PID KITTY_WINDOW_ID WEZTERM_PANE ALACRITTY_WINDOW_ID WT_SESSION
	GNOME_TERMINAL_SCREEN GNOME_TERMINAL_SERVICE KONSOLE_DBUS_SERVICE KONSOLE_DBUS_SESSION KONSOLE_DBUS_WINDOW SHELL_SESSION_ID
	VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE TMUX TMUX_PANE
	SSH_TTY SSH_CLIENT SSH_CONNECTION SSH_AUTH_SOCK SSH_AGENT_PID WAYLAND_DISPLAY XAUTHORITY
	XDG_SESSION_ID XDG_SESSION_TYPE XDG_SESSION_CLASS XDG_VTNR XDG_SEAT DBUS_SESSION_BUS_ADDRESS
	SECURITYSESSIONID WSL_INTEROP SYSTEMD_EXEC_PID SHLVL OLDPWD LINEMILL_OWNER`)

var volatile = slices.Concat(taskVariables, sessionVariables)

// IsVolatile reports whether a variable is left out of a task's key. The shell's _ is
// left out too, but is never searched for, since nearly every script contains it.
func IsVolatile(name string) bool { return name == "_" || slices.Contains(volatile, name) }

// longestScript is how much of a file is searched as if it were a script.
const longestScript = 256 << 10

// A Finder looks for the names of the task's own variables in all that is written to it.
type Finder struct {
	searchesAll bool // for the other volatile ones too
	names       []string
	tail        []byte // the end of the last write, where a name might start
}

// longestName is at least the length of any volatile name.
const longestName = 32

func (f *Finder) Write(p []byte) (int, error) {
	f.tail = append(f.tail, p[:min(len(p), longestName)]...)
	f.search(f.tail, false)
	f.search(p, false)
	if len(p) > longestName {
		f.tail = append(f.tail[:0], p[len(p)-longestName:]...)
	}
	f.tail = f.tail[max(len(f.tail)-longestName, 0):]
	return len(p), nil
}

// Names returns the variables found, once all is written.
func (f *Finder) Names() []string {
	f.search(f.tail, true)
	return f.names
}

func (f *Finder) search(text []byte, isEnd bool) {
	if f.searchesAll {
		for _, name := range sessionVariables {
			if bytes.Contains(text, []byte(name)) {
				f.add(name)
			}
		}
	}
	for at := bytes.Index(text, []byte(taskPrefix)); at >= 0; at = bytes.Index(text, []byte(taskPrefix)) {
		text = text[at:]
		switch i := slices.IndexFunc(taskVariables, func(name string) bool { return bytes.HasPrefix(text, []byte(name)) }); {
		case i >= 0:
			f.add(taskVariables[i])
		case isEnd || len(text) >= len(InputVariable): // as in env | grep LINEMILL
			f.add(taskVariables...)
		}
		text = text[len(taskPrefix):]
	}
}

func (f *Finder) add(names ...string) {
	for _, name := range names {
		if !slices.Contains(f.names, name) {
			f.names = append(f.names, name)
		}
	}
}
