package e2e

import "testing"

// TestHadoopConformance runs jobs whose results were recorded from Hadoop
// Streaming 3.4 in local mode. Never edit a "want": many lines end in a tab on purpose.
func TestHadoopConformance(t *testing.T) { runScripts(t, "testdata/hadoop") }
