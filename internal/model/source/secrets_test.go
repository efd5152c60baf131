package source

import "testing"

func TestWithoutSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"git::https://user:HUSH@example.com/m.git//vpc?ref=v1": "git::https://example.com/m.git//vpc?ref=v1",
		"git::ssh://git@example.com/m.git?sshkey=HUSH&ref=v1":  "git::ssh://git@example.com/m.git?sshkey=&ref=v1",
		"https://example.com/m.zip?sig=HUSH&archive=zip":       "https://example.com/m.zip?sig=&archive=zip",
		"https://example.com/m.zip?X-Amz-Signature=HUSH":       "https://example.com/m.zip?X-Amz-Signature=",
		"tfr:///acme/vpc/aws?version=5.1.0":                    "tfr:///acme/vpc/aws?version=5.1.0",
	} {
		if got := WithoutSecrets(text); got != want {
			t.Errorf("%s is shown as %s, not %s", text, got, want)
		}
	}
}
