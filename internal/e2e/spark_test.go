package e2e

// These tests run jobs on a real Spark: a master, and a worker with two executors, on loopback.

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"linemill/internal/cluster/sparktest"
)

var sparkJobs = flag.Int("spark-jobs", 3, "how many random jobs to run on a real Spark")

type realSpark struct {
	backEnd
	masterLog string
}

func TestRealSpark(t *testing.T) {
	spark := startSpark(t)
	for seed := range uint64(*sparkJobs) {
		t.Run(fmt.Sprint("random job ", seed), func(t *testing.T) { randomClusterJob(seed).check(t, spark.backEnd) })
	}
	t.Run("an executor is lost among the reduce tasks", func(t *testing.T) {
		spark.checkLosingAnExecutor(t, "--reducers=3", "--reduce=cat")
	})
	t.Run("an executor is lost among the map tasks", func(t *testing.T) {
		spark.checkLosingAnExecutor(t, "--reducers=0", "--map=cat")
	})
	t.Run("URIs", spark.checkURIs)
	t.Run("a failed command", spark.checkFailure)
	t.Run("an interrupt", spark.checkInterrupt)
}

func startSpark(t *testing.T) realSpark {
	bin, dir := sparktest.Find(t), t.TempDir()
	defaults := "spark.ui.enabled false\nspark.master.rest.enabled false\n" +
		"spark.executor.memory 512m\nspark.driver.extraJavaOptions -XX:TieredStopAtLevel=1\n" +
		"spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + dir + "\n" + // one that is killed clears nothing
		"spark.scheduler.minRegisteredResourcesRatio 1\n" // both executors take part in even a short job
	if err := os.WriteFile(filepath.Join(dir, "spark-defaults.conf"), []byte(defaults), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SPARK_CONF_DIR", dir)
	t.Setenv("SPARK_LOCAL_DIRS", dir)

	start := func(class, isReady string, args ...string) (log string, match []string) {
		log = filepath.Join(dir, class+".log")
		out, err := os.Create(log)
		if err != nil {
			t.Fatal(err)
		}
		defer out.Close()
		args = slices.Concat([]string{"org.apache.spark.deploy." + class, "--host", "127.0.0.1", "--port", "0", "--webui-port", "0"}, args)
		daemon := exec.Command(filepath.Join(os.Getenv("SPARK_HOME"), "bin", "spark-class"), args...)
		daemon.Stdout, daemon.Stderr, daemon.SysProcAttr = out, out, &syscall.SysProcAttr{Setpgid: true}
		if err := daemon.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = syscall.Kill(-daemon.Process.Pid, syscall.SIGKILL) // with its executors
			_ = daemon.Wait()
		})
		return log, awaitText(t, log, isReady)
	}
	log, master := start("master.Master", `Starting Spark master at (spark://\S+)\n`)
	start("worker.Worker", "Successfully registered with master", "--cores", "2", "--memory", "2g", "--work-dir", filepath.Join(dir, "work"), master[1])
	return realSpark{backEnd{[]string{"--on-spark", master[1]}, bin}, log}
}

// awaitText returns the match of a pattern in a file that is being written.
func awaitText(t *testing.T, path, pattern string) []string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	for wanted := regexp.MustCompile(pattern); ; time.Sleep(50 * time.Millisecond) {
		text, _ := os.ReadFile(path)
		if match := wanted.FindStringSubmatch(string(text)); match != nil {
			return match
		}
		if ctx.Err() != nil {
			t.Fatalf("%s never had %q:\n%s", path, pattern, text)
		}
	}
}

// killExecutor kills the executor above it, the first time that it has one in a task past the
// first two. Those two have mostly ended by then, and their output is lost.
const killExecutor = `
pid=$$
while [ "$pid" -gt 1 ] && ! ps -ww -o args= -p "$pid" | grep -q CoarseGrainedExecutorBackend; do
	pid=$(($(ps -o ppid= -p "$pid")))
done
if [ "$pid" -gt 1 ] && [ "$LINEMILL_TASK" -ge 2 ] && mkdir "$0.once" 2> /dev/null; then
	echo $$ > "$0.orphan"
	kill -KILL "$pid"
	exec sleep 600
fi
exec cat
`

// checkLosingAnExecutor runs a random job of three files that has the given flags. The step
// that is cat also kills an executor.
func (spark realSpark) checkLosingAnExecutor(t *testing.T, reducers, step string) {
	var job clusterJob
	for seed := uint64(0); len(job.files) < 3 || !slices.Contains(job.args, reducers) || !slices.Contains(job.args, step); seed++ {
		job = randomClusterJob(seed)
	}
	s := newSerialSandbox(t)
	script := filepath.Join(s.dir, "kill.sh")
	if err := os.WriteFile(script, []byte(killExecutor), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KILL", script) // for the local run
	job.args[slices.Index(job.args, step)] = strings.Replace(step, "cat", `sh "$KILL"`, 1)
	job.check(t, backEnd{append(slices.Clip(spark.flags), "--cluster-option", "spark.executorEnv.KILL="+script), spark.bin})

	orphan, _ := strconv.Atoi(s.sh("cat kill.sh.orphan"))
	s.eventually("the lost task's command ends", func() bool { return state(orphan) == "" })
}

func (spark realSpark) command(s sandbox, args ...string) *exec.Cmd {
	return s.command("linemill", slices.Concat([]string{"run"}, spark.flags, args)...)
}

// checkURIs has a file system that only Hadoop's classes can reach.
func (spark realSpark) checkURIs(t *testing.T) {
	s := newSerialSandbox(t)
	s.sh(`mkdir work/in; cp in work/in/a; seq 500 > 'work/in/b [1]'; echo 'echo reporter:counter:mine,mappers,1 >&2; cat' > map.sh; chmod +x map.sh`)
	said, err := spark.command(s, "--cluster-option", "spark.hadoop.fs.viewfs.mounttable.test.link./data=file://"+s.dir+"/work",
		"--ship", "map.sh", "-m", "./map.sh", "-r", "@count", "-n2", "-o", "viewfs://test/data/o[1]/out", "viewfs://test/data/in").CombinedOutput()
	if err != nil || !strings.Contains(string(said), "\tmappers=2\n") || strings.Contains(string(said), "linemill: warning") {
		t.Fatalf("%v; it said:\n%s", err, said)
	}
	s.sh(`linemill run -r @count -n2 -o here work/in && diff -r -x '.*.crc' here 'work/o[1]/out'`)
	if left := s.sh(`ls -A 'work/o[1]'`); left != "out" {
		t.Errorf("beside the output lies %q", left)
	}
}

func (spark realSpark) checkFailure(t *testing.T) {
	s := newSerialSandbox(t)
	said, err := spark.command(s, "-m", "echo oh $((6 * 7)) >&2; exit 3", "-o", "work/out", "in").CombinedOutput()
	if err == nil || !strings.Contains(string(said), "its stderr ended:\n    oh 42\n") || strings.Contains(string(said), "Traceback") {
		t.Errorf("%v; it said:\n%s", err, said)
	}
	checkNothingIsLeft(s)
}

func (spark realSpark) checkInterrupt(t *testing.T) {
	s := newSerialSandbox(t)
	job := s.start(spark.command(s, "--cluster-option", "spark.executorEnv.PID="+s.dir+"/pid", "--name", "interrupted",
		"-m", `echo $$ > "$PID"; exec sleep 600`, "-o", "work/out", "in"))
	mapper, _ := strconv.Atoi(awaitText(t, s.dir+"/pid", `(\d+)\n`)[1])
	application := awaitText(t, spark.masterLog, `Registered app interrupted with ID (\S+)\n`)[1]

	_ = job.Process.Signal(syscall.SIGTERM) // a test in the background may ignore SIGINT, which is handled alike
	if err := job.Wait(); err == nil {
		t.Error("the job succeeded")
	}
	awaitText(t, spark.masterLog, "Removing app "+application)
	s.eventually("the mapper ends", func() bool { return state(mapper) == "" })
	checkNothingIsLeft(s)
}

func checkNothingIsLeft(s sandbox) {
	if left := s.sh("find work spills -mindepth 1"); left != "" {
		s.Errorf("left behind: %s", left)
	}
}
