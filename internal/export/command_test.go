package export

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linemill/internal/export/dbtest"
)

func TestUsageErrorsNeverShowAPassword(t *testing.T) {
	const good = "--to mysql://u@/db?socket=/nonexistent "
	for _, args := range []string{
		"--to mysql://u:hunter2@h.invalid/db", "--to mysql://u:12/hunter2@h.invalid/db",
		"--to mysql://u:hunter2#@h.invalid/db", "--to mysql://u:%hunter2@h.invalid/db",
		"--to mysql://u:hunter2", "--to u:hunter2@tcp(h.invalid)/db", "--to jdbc:mysql://h.invalid/db?password=hunter2",
		"--to mysql://u@h.invalid/db?password=hunter2", "--to mysql://u@h.invalid/db?allowAllFiles=true",
		"--to mysql://u@h.invalid/db?tls=hunter2", "--to mysql://u@h.invalid/db?socket=/s", "--to mysql://u@/db",
		"mysql://u:hunter2@h.invalid/db", "-to=mysql://u:hunter2@h.invalid/db", "---to=mysql://u:hunter2@h.invalid/db",
		good + "mysql://u:hunter2@h.invalid/db", good + "-phunter2", good + "-Phunter2", good + "--password=hunter2",
		good + "--table=", good + "--field-separator=", good + "--columns=",
		good + "--csv --raw", good + "--csv -t ::",
	} {
		printed, err := execute(t.Context(), strings.Fields("--table t dir "+args)...)
		var usage interface{ ExitStatus() int }
		if !errors.As(err, &usage) || usage.ExitStatus() != 2 || strings.Contains(printed+err.Error(), "hunter2") {
			t.Errorf("%s: printed %q and returned %v", args, printed, err)
		}
	}
}

func TestURL(t *testing.T) {
	for raw, want := range map[string]string{
		"mysql://u@h/db":                     "u tcp h:3306 db preferred",
		"mariadb://u%40x@h:1/a%20b?tls=true": "u@x tcp h:1 a b true",
		"mysql://u@[::1]/db":                 "u tcp [::1]:3306 db preferred",
		"mysql://u@localhost/db?socket=/s":   "u unix /s db false",
	} {
		cfg, err := parseURL(raw)
		must(t, err)
		if got := strings.Join([]string{cfg.User, cfg.Net, cfg.Addr, cfg.DBName, cfg.TLSConfig}, " "); got != want {
			t.Errorf("%s: got %s, want %s", raw, got, want)
		}
	}
}

func TestPasswordSources(t *testing.T) {
	onEachServer(t, words, func(t *testing.T, d database) {
		t.Setenv("MYSQL_PWD", "hunter2")
		for phrase, args := range map[string][]string{
			"Access denied": {output(t)},
			"no such file":  {"--password-file", "hunter2", output(t)},
		} {
			err := d.export(args...)
			if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got error %v, want %q and no password", err, phrase)
			}
		}
		file := filepath.Join(writeTree(t, "pw", dbtest.Password+"\r\n"), "pw")
		must(t, d.export("--password-file", file, output(t, "a\t1\n")))
		d.want(allWords, "a=1")
	})
}

func TestRefusedDirectories(t *testing.T) {
	root := writeTree(t, "unfinished/part-00000", "", "ok/_SUCCESS", "", "ok/_temporary/part-00000", "",
		"named/_SUCCESS", "", "named/FR/part-00000", "", "stray/_SUCCESS", "", "stray/part-00000~", "",
		"both/_SUCCESS", "", "both/part-00000", "", "both/part-00000.gz", "")
	t.Chdir(root)
	must(t, os.Symlink("../unfinished", "ok/_link"))
	for dirs, phrase := range map[string]string{
		"ok unfinished": "no _SUCCESS", "ok/_temporary": "no _SUCCESS", "ok/_link": "no _SUCCESS",
		"named": "named outputs", "stray": "not a part", "both": "same part",
		"ok ./ok/": "same directory", "ok/_SUCCESS": "not a directory", "absent": "no such file",
	} {
		_, err := findParts(strings.Fields(dirs))
		wantError(t, err, phrase)
	}
}

func TestReplacedPartIsNoticed(t *testing.T) {
	parts, err := findParts([]string{output(t, "old\n")})
	must(t, err)
	must(t, os.Rename(filepath.Join(output(t, "new\n"), "part-00000"), parts[0].path))
	_, err = parts[0].open()
	wantError(t, err, "changed during the export")
}

// A server may answer any query with "send me this file of yours".
func TestServerGetsNoLocalFile(t *testing.T) {
	t.Chdir(writeTree(t, "private", "for nobody", "out/_SUCCESS", ""))
	listener, err := net.Listen("unix", "socket")
	must(t, err)
	defer listener.Close()
	received := make(chan []byte, 1)
	go func() {
		defer close(received)
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		send := func(sequence byte, payload string) {
			_, _ = conn.Write(append([]byte{byte(len(payload)), 0, 0, sequence}, payload...))
		}
		receive := func() []byte {
			var header [4]byte
			_, _ = io.ReadFull(conn, header[:])
			payload, _ := io.ReadAll(io.LimitReader(conn, int64(header[0])|int64(header[1])<<8))
			return payload
		}
		const ok = "\x00\x00\x00\x02\x00\x00\x00"
		send(0, "\x0a8.0\x00\x01\x00\x00\x0012345678\x00\x88\x82\x2d\x02\x00\x08\x00\x15"+
			strings.Repeat("\x00", 10)+"123456789012\x00mysql_native_password\x00")
		receive() // the login
		send(2, ok)
		receive() // the first query
		send(1, "\xfbprivate")
		received <- receive()
		send(3, ok)
	}()
	_, err = execute(t.Context(), "--to", "mysql://u@/db?socket=socket", "--table", "t", "out")
	wantError(t, err, "local file 'private' is not registered")
	if file := <-received; len(file) > 0 {
		t.Errorf("the server was sent %q", file)
	}
}
