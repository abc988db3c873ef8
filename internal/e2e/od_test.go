package e2e

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
)

// od is GNU's `od -An -v` with -c or -tx1. The recorded Hadoop cases show bytes through
// it, and the od of macOS pads its columns differently.
func od() {
	input, show := os.Stdin, func(b byte) string { return fmt.Sprintf(" %02x", b) }
	for _, arg := range os.Args[1:] {
		var err error
		switch arg {
		case "-An", "-v", "-tx1":
		case "-c":
			show = asCharacter
		default:
			input, err = os.Open(arg)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	data, err := io.ReadAll(input)
	if err != nil {
		log.Fatal(err)
	}
	for row := range slices.Chunk(data, 16) {
		var line strings.Builder
		for _, b := range row {
			line.WriteString(show(b))
		}
		fmt.Println(line.String())
	}
}

func asCharacter(b byte) string {
	if i := strings.IndexByte("\x00\a\b\t\n\v\f\r", b); i >= 0 {
		return `  \` + "0abtnvfr"[i:i+1]
	}
	if b < ' ' || b > '~' {
		return fmt.Sprintf(" %03o", b)
	}
	return fmt.Sprintf("%4c", b)
}
