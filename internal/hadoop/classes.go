package hadoop

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"linemill/engine"
	"linemill/internal/message"
)

const (
	oldAPI     = "org.apache.hadoop.mapred."
	oldLibrary = oldAPI + "lib."
	codecs     = "org.apache.hadoop.io.compress."

	textInput     = oldAPI + "TextInputFormat"
	keyValueInput = oldAPI + "KeyValueTextInputFormat"
	nLineInput    = oldLibrary + "NLineInputFormat"
	combineInput  = oldLibrary + "CombineTextInputFormat"
	streamInput   = "org.apache.hadoop.streaming.StreamInputFormat"
	xmlReader     = "org.apache.hadoop.streaming.StreamXmlRecordReader"
	textOutput    = oldAPI + "TextOutputFormat"
	nullOutput    = oldLibrary + "NullOutputFormat"

	identityMapper    = oldLibrary + "IdentityMapper"
	identityReducer   = oldLibrary + "IdentityReducer"
	fieldSelection    = oldLibrary + "FieldSelectionMapReduce"
	aggregateReducer  = oldLibrary + "aggregate.ValueAggregatorReducer"
	aggregateCombiner = oldLibrary + "aggregate.ValueAggregatorCombiner"

	hashPartitioner  = oldLibrary + "HashPartitioner"
	fieldPartitioner = oldLibrary + "KeyFieldBasedPartitioner"
	textComparator   = "org.apache.hadoop.io.Text$Comparator"
	fieldComparator  = oldLibrary + "KeyFieldBasedComparator"
	// newFieldComparator is the one class of the newer API that streaming can use.
	newFieldComparator = "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator"
)

// A role is a place on the command line for a class. Roles are compared by address.
type role struct {
	name    string
	classes []string // those that linemill implements
	orElse  string   // what the option takes other than a class
}

var (
	mapperRole      = &role{"-mapper", []string{identityMapper, fieldSelection}, "a command"}
	combinerRole    = &role{"-combiner", []string{identityReducer, fieldSelection, aggregateCombiner}, "a command"}
	reducerRole     = &role{"-reducer", []string{identityReducer, fieldSelection, aggregateReducer}, "a command, aggregate"}
	partitionerRole = &role{"-partitioner", []string{hashPartitioner, fieldPartitioner}, "an executable that prints each line's partition"}
	inputRole       = &role{name: "-inputformat", classes: []string{textInput, keyValueInput, nLineInput, combineInput, streamInput}}
	readerRole      = &role{name: "-inputreader", classes: []string{xmlReader}}
	outputRole      = &role{name: "-outputformat", classes: []string{textOutput, nullOutput}}
	comparatorRole  = &role{name: "the key comparator", classes: []string{fieldComparator, newFieldComparator, textComparator}}
	codecRole       = &role{name: "the codec", classes: slices.Sorted(maps.Keys(codecClasses))}
)

// substitutes say what to use in place of a well-known class, which is matched by a part of its name.
var substitutes = []struct{ namePart, advice string }{
	{"SequenceFile", "linemill has no SequenceFiles: use text, which a real Hadoop's `hadoop fs -text` makes of one"},
	{"LongSumReducer", "have the mapper print keys as LongValueSum:KEY, and use -reducer aggregate"},
	{"TokenCountMapper", "a command can print each word, or use: linemill run --map @words --reduce @count"},
	{"InverseMapper", "swap the fields with " + fieldSelection + ", or with awk"},
	{"RegexMapper", "use grep -o as the mapper"},
	{"TotalOrderPartitioner", "for parts that are one sorted whole, use: linemill run --partitioner @range"},
	{"Multiple", "for an output for each key, write side files under $mapreduce_task_output_dir, or use: linemill run --named-outputs"},
}

// className matches com.example.Parser, and neither map.py nor map.R.
var className = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z]\w*\.)+[A-Z][\w$]*[a-z][\w$.]*$`) })

// engineRole returns the engine's name for the role, such as "mapper".
func (r *role) engineRole() engine.Role { return engine.Role(strings.TrimPrefix(r.name, "-")) }

// check refuses a class that linemill does not implement. None at all is fine.
func (r *role) check(class string) error {
	if class == "" || slices.Contains(r.classes, class) {
		return nil
	}
	err := fmt.Errorf("%s %s: linemill runs no Java, and does not implement this class", r.name, class)
	for _, known := range r.classes {
		if baseName(known) == baseName(class) {
			return message.WithHint(err, "did you mean %s?", known)
		}
	}
	for _, substitute := range substitutes {
		if strings.Contains(class, substitute.namePart) {
			return message.WithHint(err, "%s", substitute.advice)
		}
	}
	choices := strings.Join(r.classes, ", ")
	if r.orElse != "" {
		return message.WithHint(err, "use %s or one of %s", r.orElse, choices)
	}
	return message.WithHint(err, "use one of %s", choices)
}

// looksLikeClass reports whether text, which names no program, was meant as a class.
func (r *role) looksLikeClass(text string) bool {
	return className().MatchString(text) || slices.ContainsFunc(r.classes, func(known string) bool { return baseName(known) == text })
}

func baseName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// qualified returns the one of classes whose base name is name, or else name.
func qualified(name string, classes ...string) string {
	for _, class := range classes {
		if name == baseName(class) {
			return class
		}
	}
	return name
}
