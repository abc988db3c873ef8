package keys

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNumbersOrderExactly(t *testing.T) {
	number := rapid.StringMatching(`-?(0{0,70}[0-9]{1,3}|[019]{1,16}|[09]{60,70})(\.0{0,70}[0-9]{1,12})?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		if got := bytes.Compare(AppendNumber(nil, []byte(a)), AppendNumber(nil, []byte(b))); got != x.Cmp(y) {
			t.Fatalf("got %d, want %d", got, x.Cmp(y))
		}
		// A zero in front takes the long way, which must give the short way's bytes.
		if padded := strings.Replace("0"+a, "0-", "-0", 1); !bytes.Equal(AppendNumber(nil, []byte(a)), AppendNumber(nil, []byte(padded))) {
			t.Fatalf("%s and %s differ", a, padded)
		}
	})
}

func ExampleAppendNumber() {
	for _, text := range []string{"-12.5", "0", "0.05", "12.5"} {
		fmt.Printf("%5s  % x\n", text, AppendNumber(nil, []byte(text)))
	}
	// Output:
	// -12.5  3d dc 9f
	//     0  80
	//  0.05  bf 60
	//  12.5  c2 23 60
}
