package dbtest

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"

	"linemill/engine/private"
)

// A Server is shared by the tests, and started by the first to need it.
type Server struct {
	Name     string
	find     func() (programs, error)
	settings []string

	once      sync.Once
	startErr  error
	dir       *private.Dir
	process   *exec.Cmd
	admin     *sql.DB
	databases int // made so far
}

var errNotInstalled = errors.New("the server is not installed")

// Socket is the path of the server's socket.
func (s *Server) Socket() string { return filepath.Join(s.dir.Path, "socket") }

func (s *Server) logPath() string { return filepath.Join(s.dir.Path, "log") }

// Stop ends the servers that were started, and removes their files.
func Stop() {
	for _, s := range Servers {
		s.once.Do(func() {}) // waits for a start that is under way
		if s.process != nil {
			_ = s.process.Process.Kill()
			_ = s.process.Wait()
		}
		if s.dir != nil {
			_ = s.dir.Remove()
		}
	}
}

// ready starts the server, unless an earlier call has.
func (s *Server) ready() error {
	s.once.Do(func() {
		if s.startErr = s.start(); s.startErr == nil {
			s.startErr = s.addUser()
		}
	})
	return s.startErr
}

// start makes a data directory, and starts the daemon on it.
func (s *Server) start() error {
	found, err := s.find()
	if err != nil {
		return fmt.Errorf("%w: %w", errNotInstalled, err)
	}
	me, err := user.Current()
	if err != nil {
		return err
	}
	if s.dir, err = private.Make(os.TempDir(), "linemill-"+s.Name+"-"); err != nil {
		return err
	}
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(s.dir.Path, "data")}
	install := exec.Command(found.installer, slices.Concat(common, found.installArgs)...)
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	private := []string{"--skip-networking", "--socket=" + s.Socket(), "--log-error=" + s.logPath()}
	process := exec.Command(found.daemon, slices.Concat(common, s.settings, private)...)
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	return nil
}

// addUser connects as root, as soon as the daemon answers, and makes the user etl.
func (s *Server) addUser() (err error) {
	if s.admin, err = s.openAsRoot(""); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); s.admin.Ping() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(s.logPath())
			return fmt.Errorf("no answer:\n%s", log)
		}
	}
	_, err = s.admin.Exec("CREATE USER etl@localhost IDENTIFIED BY '" + Password + "'")
	return err
}

func (s *Server) openAsRoot(database string) (*sql.DB, error) {
	cfg := mysql.NewConfig()
	cfg.User, cfg.Net, cfg.Addr, cfg.DBName = "root", "unix", s.Socket(), database
	cfg.MultiStatements = true
	cfg.Params = map[string]string{"sql_mode": "''"}
	if err := cfg.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	return sql.Open("mysql", cfg.FormatDSN())
}
