package convert

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

func typeLines(producer *graph.Unit, name, typ string) string {
	owner := producer.Dir
	if producer.Inspected() && !source.Mounted(producer.Module.Dir) {
		owner = producer.Module.Dir
	}
	return fmt.Sprintf("output %s %s {\n  type = %s\n}", spell.Quote(owner), spell.Quote(name), typ)
}

func typeLine(typ cty.Type) string {
	return strings.NewReplacer("{\n", "{ ", "\n}", " }", "\n", ", ").Replace(emit.TypeText(typ))
}
