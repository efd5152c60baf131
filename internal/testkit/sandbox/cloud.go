package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// Cloud is moto on loopback, for a benchmark, which has no test to give a Sandbox.
type Cloud struct {
	// Env makes the tools take the AWS provider from the local mirror, and send all its requests here.
	Env []string

	moto      *exec.Cmd
	front     *httptest.Server
	refreshes atomic.Int64
}

// StartCloud keeps its settings in dir. Close it when done.
func StartCloud(dir string) (*Cloud, error) {
	config := filepath.Join(dir, "cli.tfrc")
	mirror := "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n"
	if err := os.WriteFile(config, fmt.Appendf(nil, mirror, installed("providers", "plugins")), 0o644); err != nil {
		return nil, err
	}
	c := &Cloud{}
	address, err := c.startMoto()
	if err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.Transport = &http.Transport{}
	c.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("X-Amz-Target"), "AmazonSSM.") {
			c.refreshes.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	c.Env = []string{
		"TF_CLI_CONFIG_FILE=" + config, "TG_NO_AUTO_PROVIDER_CACHE_DIR=true", "TG_TF_PATH=tofu",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_SESSION_TOKEN=", "AWS_PROFILE=",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
	}
	for _, name := range []string{"AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		c.Env = append(c.Env, name+"="+c.front.URL)
	}
	return c, nil
}

func (c *Cloud) startMoto() (address string, err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address = free.Addr().String()
	_, port, _ := strings.Cut(address, ":")
	c.moto = exec.Command(installed("moto", "bin", "moto_server"), "-H", "127.0.0.1", "-p", port)
	if err := errors.Join(free.Close(), c.moto.Start()); err != nil {
		return "", fmt.Errorf("%w\n\n`make providers` installs moto and the AWS provider", err)
	}
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			return address, connection.Close()
		}
	}
	c.stopMoto()
	return "", errors.New("moto_server did not start")
}

func (c *Cloud) stopMoto() {
	_ = c.moto.Process.Kill()
	_ = c.moto.Wait()
}

// Close stops the servers.
func (c *Cloud) Close() {
	c.front.Close()
	c.stopMoto()
}

// Refreshes counts the requests so far about an aws_ssm_parameter. The only others that a plan of such resources makes
// are those by which the provider learns who it is.
func (c *Cloud) Refreshes() int64 { return c.refreshes.Load() }
