package planfile

import (
	"fmt"
	"io/fs"

	"google.golang.org/protobuf/encoding/protowire"
)

// formatVersion is the one version of the archive's tfplan that is read.
const formatVersion = 3

// The fields of tfplan, a protocol buffer, by message. Both engines number them alike.
const (
	planVersion       = 1
	planVariables     = 2
	planResources     = 3
	planOutputs       = 4
	planEngineVersion = 14
	planErrored       = 20
	planDeferred      = 27

	variableName  = 1
	variableValue = 2

	resourceDeposed       = 7
	resourceProvider      = 8
	resourceChange        = 9
	resourceAddress       = 13
	resourceFormerAddress = 14

	outputName   = 1
	outputChange = 2

	changeAction    = 1
	changeValues    = 2
	changeImporting = 5
)

// message holds the values of each field of a protocol buffer. One that has its zero value is left out, and a number
// is still encoded.
type message map[protowire.Number][]string

func decode(text string) (message, error) {
	m := message{}
	for rest := []byte(text); len(rest) > 0; {
		number, kind, length := protowire.ConsumeField(rest)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		value := rest[protowire.SizeTag(number):length]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[number] = append(m[number], string(value))
		rest = rest[length:]
	}
	return m, nil
}

func (m message) has(field protowire.Number) bool { return len(m[field]) > 0 }

func (m message) text(field protowire.Number) string {
	if !m.has(field) {
		return ""
	}
	return m[field][0]
}

func (p *Plan) readChanges(archive fs.FS) error {
	data, err := fs.ReadFile(archive, "tfplan")
	if err != nil {
		return err
	}
	plan, err := decode(string(data))
	if err != nil {
		return err
	}
	version, _ := protowire.ConsumeVarint([]byte(plan.text(planVersion)))
	if version != formatVersion || plan.has(planErrored) || plan.has(planDeferred) {
		return errUnknownForm
	}
	p.Engine = plan.text(planEngineVersion)
	p.Idle = true
	for field, add := range map[protowire.Number]func(message) error{
		planVariables: p.addVariable, planResources: p.addResource, planOutputs: p.addOutput,
	} {
		for _, text := range plan[field] {
			item, err := decode(text)
			if err == nil {
				err = add(item)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) addVariable(variable message) error {
	p.variables[variable.text(variableName)] = variable.text(variableValue)
	return nil
}

func (p *Plan) addResource(resource message) error {
	address := resource.text(resourceAddress)
	if address == "" || !resource.has(resourceProvider) {
		return errUnknownForm
	}
	moves := resource.has(resourceFormerAddress) && resource.text(resourceFormerAddress) != address
	name := address + " " + resource.text(resourceDeposed)
	p.ProviderOf[name] = resource.text(resourceProvider)
	return p.addChange(name, resource, resourceChange, moves)
}

func (p *Plan) addOutput(output message) error {
	return p.addChange("output."+output.text(outputName), output, outputChange, false)
}

// addChange records the change in one field of a resource or an output.
func (p *Plan) addChange(name string, owner message, field protowire.Number, moves bool) error {
	change, err := decode(owner.text(field))
	_, isRepeated := p.Changes[name]
	switch {
	case err != nil || isRepeated || !owner.has(field):
		return errUnknownForm
	case moves || change.has(changeAction) || change.has(changeImporting):
		p.Idle = false
		p.Changes[name] = fmt.Sprintf("change %q", owner)
	default:
		// The rest of a no-op lists sensitive paths, in no fixed order.
		p.Changes[name] = fmt.Sprintf("no-op %q", change[changeValues])
	}
	return nil
}
