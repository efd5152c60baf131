//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

func TestSignalsCancelTheCommand(t *testing.T) {
	const asChild = "TFREWIRE_TEST_WAIT"
	if os.Getenv(asChild) != "" {
		register(func() *cli.Command {
			return &cli.Command{Name: "wait", Action: func(c *cli.Context) error {
				fmt.Fprintln(c.App.Writer)
				<-c.Done()
				return c.Err()
			}}
		})
		os.Args = []string{programName, "wait"}
		main()
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		var stderr strings.Builder
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env, child.Stderr = append(os.Environ(), asChild+"=1"), &stderr
		started, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = started.Read(make([]byte, 1))
		_ = child.Process.Signal(signal)
		_ = child.Wait()
		probeRun{child.ProcessState.ExitCode(), "", stderr.String()}.expect(t, 1, "", "Error: Interrupted")
	}
}
