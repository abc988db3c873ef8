package partname

import "testing"

func TestNamesRoundTrip(t *testing.T) {
	for file, want := range map[string]Name{
		"part-00000":                {},
		"part-123456.jsonl.zst":     {Number: 123456, Extensions: ".jsonl.zst"},
		"part-r-00002":              {Phase: "r-", Number: 2},
		"part-00007_00001.my_own.x": {Number: 7, Extra: 1, Extensions: ".my_own.x"},
	} {
		if got, ok := Parse(file); !ok || got != want || got.String() != file {
			t.Errorf("%s: got %#v, %v", file, got, ok)
		}
	}
}

func TestOtherNamesAreRefused(t *testing.T) {
	for _, file := range []string{"", "00000", "part-", "part-.gz", "part-+0001", "part--0001", "part-00000~", "part-00000.gz~", "part-00000.", "part-00000.a/b", "part-00000_", "part-x-00000", ".part-00000.crc"} {
		if got, ok := Parse(file); ok {
			t.Errorf("%s was taken for %#v", file, got)
		}
	}
}
