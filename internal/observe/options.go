package observe

// Options say how a job is to be watched. The zero value keeps its history, and
// shows progress on a terminal.
type Options struct {
	Quiet, Explain, Check bool
	Report, Stats         string // paths
	NoHistory             bool
}
