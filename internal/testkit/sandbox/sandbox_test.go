//go:build e2e

package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const lockedUnit = `s3: states
-- app/terragrunt.hcl --
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = "app.tfstate", region = "us-east-1", encrypt = true, use_lockfile = true }
}
-- app/main.tf --
resource "terraform_data" "app" {
  input = "one"
}
`

func TestS3HoldsStateAndLocks(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Text(t, lockedUnit), sandbox.Tofu)
	var locks atomic.Int32
	s.S3.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if r.Method == http.MethodPut && r.URL.Path == "/states/app.tfstate.tflock" {
			locks.Add(1)
		}
		serve.ServeHTTP(w, r)
	})
	s.ApplyAll()
	if got := s.S3.List(); !slices.Equal(got, []string{"states/app.tfstate"}) || locks.Load() == 0 {
		t.Fatalf("an apply took %d locks and left %q", locks.Load(), got)
	}
	s.RequireClean()

	s.Replace("app/main.tf", "one", "two")
	if err := s.Plan(); err == nil || !strings.Contains(err.Error(), "app does not plan clean") {
		t.Errorf("a changed unit gave %v", err)
	}
	unlock := s.S3.Lock("states/app.tfstate")
	_, err := s.Tools().Terragrunt(t.Context(), tool.Command{Dir: s.Path("app"), Args: []string{"apply", "-auto-approve"}})
	if err == nil || !strings.Contains(err.Error(), "Error acquiring the state lock") {
		t.Errorf("an apply under a held lock gave %v", err)
	}
	unlock()
	s.Apply("app")
	if state, _ := s.S3.Get("states/app.tfstate"); !strings.Contains(string(state), `"two"`) {
		t.Errorf("the state is %s", state)
	}
}

func TestProxyForwardsNothing(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Text(t, lockedUnit), sandbox.Tofu)
	if !slices.Contains(s.Env(), "HTTPS_PROXY="+s.S3.URL) {
		t.Error("the server is not the proxy")
	}
	target := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request got through") }))
	defer target.Close()
	proxy, err := url.Parse(s.S3.URL)
	if err != nil {
		t.Fatal(err)
	}
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	response, err := client.Get(target.URL + "/states")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("the proxy answered %s", response.Status)
	}
}
