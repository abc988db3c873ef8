package hadoop

import (
	"cmp"
	"fmt"

	"linemill/engine/command"
	"linemill/internal/hadoop/order"
	"linemill/internal/hadoop/wire"
)

// addOrder says how the mapper's records are sorted and partitioned.
func (s *submission) addOrder() error {
	comparator, err := s.comparator()
	if err != nil {
		return err
	}
	var partitioner *order.Fields
	switch s.conf.Partitioner {
	case "", hashPartitioner:
	case fieldPartitioner:
		partitioner, err = s.partitionerFields()
	default:
		s.stage.Partitioner = s.partitionerCommand()
	}
	s.stage.Order = order.New(s.sorted, comparator, partitioner)
	return err
}

// comparator returns nil for keys that sort by their bytes.
func (s *submission) comparator() (*order.Fields, error) {
	p := s.conf.Props
	class := p.Class("mapreduce.job.output.key.comparator.class")
	// A streaming reducer finds its own groups, so a known grouping class does nothing.
	grouping := cmp.Or(p.Class("mapreduce.job.output.group.comparator.class"), p.Class("mapred.output.value.groupfn.class"))
	if err := cmp.Or(comparatorRole.check(class), comparatorRole.check(grouping)); err != nil {
		return nil, err
	}
	if class != fieldComparator && class != newFieldComparator {
		return nil, nil
	}
	return s.fields("mapreduce.partition.keycomparator.options", "")
}

func (s *submission) partitionerFields() (*order.Fields, error) {
	override := ""
	if n := s.conf.Props.Int("num.key.fields.for.partition", -1, 0, 1<<20); n >= 0 {
		override = fmt.Sprintf("-k1,%d", n)
	}
	return s.fields("mapreduce.partition.keypartitioner.options", override)
}

// partitionerCommand returns a partitioner that is given the mapper's lines as they are, and
// any other records as text.
func (s *submission) partitionerCommand() command.Partitioner {
	partitioner := command.Partitioner{Command: s.command(partitionerRole, s.conf.Partitioner)}
	if mapOut, _ := s.pipe("map.output"); s.sorted != mapOut.Layout() || mapOut.Encoding != wire.TextLines {
		partitioner.Fold = wire.Fold(wire.ToText(s.sorted, mapOut.Separator))
	}
	return partitioner
}

// fields reads the key-field options of a property, unless override has some.
func (s *submission) fields(property, override string) (*order.Fields, error) {
	separator, err := readSeparator(s.conf.Props, "mapreduce.map.output.key.field.separator")
	if err != nil {
		return nil, err
	}
	fields, err := order.ParseFields(cmp.Or(override, s.conf.Props.String(property, "")), separator)
	if err != nil {
		return nil, fmt.Errorf("property %s: %w", property, err)
	}
	return fields, nil
}
