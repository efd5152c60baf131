package browser

import (
	"bufio"
	"context"
	_ "embed" // for firefoxPreferences
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// Kind is a make of browser.
type Kind struct {
	Name   string
	launch func(t testing.TB) (address string, wanted capabilities)
}

// Kinds lists the browsers that a page must work in.
var Kinds = []Kind{{"chromium", launchChromium}, {"firefox", launchFirefox}}

// patience ends the wait for a browser that hangs. It is long, since the machine may be busy.
const patience = 2 * time.Minute

type capabilities struct {
	Chrome *chromeOptions `json:"goog:chromeOptions,omitempty"`
}

type chromeOptions struct {
	Binary string   `json:"binary"`
	Args   []string `json:"args"`
}

var (
	chromeDriverListens = regexp.MustCompile(`started successfully on port (\d+)`)
	firefoxListens      = regexp.MustCompile(`WebDriver BiDi listening on ws://127\.0\.0\.1:(\d+)`)
)

func launchChromium(t testing.TB) (string, capabilities) {
	t.Helper()
	options := chromeOptions{
		Binary: program(t, "chromium"),
		Args: []string{
			"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--remote-debugging-pipe",
			"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
			// With ~NOTFOUND, the resolver would still probe for a route to a public address.
			"--no-proxy-server", "--host-resolver-rules=MAP * ^NOTFOUND",
		},
	}
	// Chromium refuses to start as root with its sandbox on.
	if os.Geteuid() == 0 {
		options.Args = append(options.Args, "--no-sandbox")
	}
	return serve(t, chromeDriverListens, program(t, "chromedriver"), "--port=0"), capabilities{Chrome: &options}
}

//go:embed firefox.js
var firefoxPreferences []byte

func launchFirefox(t testing.TB) (string, capabilities) {
	t.Helper()
	profile := t.TempDir()
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), firefoxPreferences, 0o644))
	address := serve(t, firefoxListens, program(t, "firefox-esr", "firefox"),
		"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank")
	return address, capabilities{}
}

// program finds the first of the names that is on PATH.
func program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if found, err := exec.LookPath(name); err == nil {
			return found
		}
	}
	t.Fatalf("%s is not on PATH. Debian's packages are chromium, chromium-driver and firefox-esr.", names[0])
	return ""
}

// serve runs a program until the test ends, and gives the address of the port that it announces.
func serve(t testing.TB, announcement *regexp.Regexp, name string, args ...string) string {
	t.Helper()
	home := t.TempDir()
	output, input := io.Pipe()
	// The test's own context would end before the cleanup that closes the browser in good order.
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home,
		// Only with the first of these does Firefox let a profile switch its remote settings off.
		"MOZ_DISABLE_NONLOCAL_CONNECTIONS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	cmd.Stdout = input
	cmd.Stderr = input
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		input.CloseWithError(cmd.Wait())
		close(ended)
	}()
	t.Cleanup(func() {
		stop()
		<-ended
	})

	hung := time.AfterFunc(patience, stop)
	defer hung.Stop()
	var said string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if found := announcement.FindStringSubmatch(lines.Text()); found != nil {
			// A program stalls once nobody reads what it prints.
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return "ws://127.0.0.1:" + found[1] + "/session"
		}
		said += lines.Text() + "\n"
	}
	t.Fatalf("%s announced no port:\n%s", name, said)
	return ""
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
