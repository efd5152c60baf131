package sandbox

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// useProviders lets the case's code run real providers, which come from local mirrors.
func (s *Sandbox) useProviders(names []string) {
	s.t.Helper()
	if len(names) == 0 {
		return
	}
	// The sets of packages that the Makefile installs.
	sets := map[string]string{"aws": "providers", "archive": "archive", "kubernetes": "kube"}
	text := "provider_installation {\n"
	for _, name := range names {
		if sets[name] == "" {
			s.t.Fatalf("the sandbox has no provider %s, only aws, archive and kubernetes", name)
		}
		text += fmt.Sprintf("  filesystem_mirror {\n    path = %q\n  }\n", installed(sets[name], "plugins"))
		switch name {
		case "aws":
			s.useMoto()
		case "kubernetes":
			s.useKubernetes()
		}
	}
	config := filepath.Join(s.t.TempDir(), "cli.tfrc")
	must(s.t, os.WriteFile(config, []byte(text+"}\n"), 0o644))
	s.env = append(s.env, "TF_CLI_CONFIG_FILE="+config, "TG_NO_AUTO_PROVIDER_CACHE_DIR=true")
}

// useMoto has moto answer every request that is not for one of the case's state buckets.
func (s *Sandbox) useMoto() {
	s.t.Helper()
	proxy := httputil.NewSingleHostReverseProxy(startMoto(s.t))
	proxy.Transport = &http.Transport{}
	s.S3.services.Store(proxy)
}

// startMoto runs a stand-in for the services of AWS on loopback, until the test ends.
func startMoto(t testing.TB) *url.URL {
	t.Helper()
	address := freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	startServer(t, installed("moto", "bin", "moto_server"), "-H", host, "-p", port)
	await(t, "moto_server", address)
	return &url.URL{Scheme: "http", Host: address}
}

// freeAddress gives a port of loopback on which nothing listens.
func freeAddress(t testing.TB) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	return free.Addr().String()
}

// startServer runs a program until the test ends.
func startServer(t testing.TB, program string, args ...string) {
	t.Helper()
	server := exec.CommandContext(t.Context(), program, args...)
	if err := server.Start(); err != nil {
		t.Fatalf("%v\n\n`make providers` installs what this case needs.", err)
	}
	t.Cleanup(func() { _ = server.Wait() })
}

// await returns once a server that the test has started listens.
func await(t testing.TB, name, address string) {
	t.Helper()
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			must(t, connection.Close())
			return
		}
	}
	t.Fatal(name, "did not start")
}
