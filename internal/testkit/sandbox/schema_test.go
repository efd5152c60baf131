package sandbox

import "testing"

func TestSchemasRejectWhatTheyDoNotDescribe(t *testing.T) {
	for output, valid := range map[string]bool{
		`{"version": 1, "environments": []}`:               true,
		`{"version": 1, "environments": [], "extra": 1}`:   false,
		`{"version": 1, "environments": null}`:             false,
		`{"version": 1, "environments": [{"name": "qa"}]}`: false,
		`{"version": 2, "environments": []}`:               false,
	} {
		if err := validate(t, schemaOf([]string{"rollout", "status", "--format", "json"}, 0), output); (err == nil) != valid {
			t.Errorf("%s gave %v", output, err)
		}
	}
}
