// Package sparktest finds a real Spark for the tests that need one.
package sparktest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Find skips the test unless $LINEMILL_TEST_SPARK names a conda environment that has pyspark.
// It puts that Spark on PATH, keeps it to loopback, and returns the directory of spark-submit.
func Find(t *testing.T) (bin string) {
	prefix := os.Getenv("LINEMILL_TEST_SPARK")
	if prefix == "" {
		t.Skip("there is no Spark: set LINEMILL_TEST_SPARK to a conda environment that has pyspark, as .ci/run does")
	}
	jars, _ := filepath.Glob(prefix + "/lib/python3*/site-packages/pyspark/jars/spark-core_*.jar") // the pattern is valid
	if len(jars) == 0 {
		t.Fatalf("%s has no pyspark", prefix)
	}
	scala, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(jars[0]), "spark-core_"), "-")
	bin = filepath.Join(prefix, "bin")
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("SPARK_HOME", filepath.Dir(filepath.Dir(jars[0])))
	t.Setenv("SPARK_SCALA_VERSION", scala) // a worker cannot tell it from pyspark's layout
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	return bin
}
